#include "tools/profile/counter.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "tools/text/printable.h"

namespace margay::tools::profile {
namespace {

constexpr u64 kSectorBytes = 32;
constexpr u32 kBanks = 32, kBankBytes = 4;

u64 count(LaneMask lanes) { return static_cast<u64>(std::popcount(lanes)); }

}  // namespace

ProfiledKernel::ProfiledKernel(runtime::LoadedKernel& loaded)
    : MarkedKernel(loaded), guards(originCount()), branches(originCount()) {
  for (const ir::Block& block : ir.blocks) findGuards(block);
  for (ir::OriginId id = 0; id < originCount(); ++id) {
    const InstructionText text(ir.origins[id].text);
    branches[id] = text.isJump() || text.isCall() || text.isReturn() || text.isExit() ||
                   text.mnemonic == "brx" || text.mnemonic == "BRX" || text.mnemonic == "JMX" ||
                   text.mnemonic == "BRK" || text.mnemonic == "CONT" || text.mnemonic == "SYNC" ||
                   text.opcode.ends_with(".S");
  }
  for (const ir::Loop& loop : ir.loops) markLoop(loop);
  decode();
}

void ProfiledKernel::findGuards(const ir::Block& block) {
  ir::OriginId current = ir::kNone;
  std::string_view name;
  const auto consider = [&](const ir::Operand& operand) {
    if (!name.empty() && operand.isReg && ir.registers[operand.id()].name == name)
      guards[current].reg = operand.id();
  };
  for (const ir::Inst& inst : block.insts) {
    if (started(inst) != ir::kNone) {
      current = started(inst);
      const InstructionText text(ir.origins[current].text);
      name = text.guard;
      guards[current].inverted = text.inverted;
    }
    std::ranges::for_each(inst.srcs, consider);
  }
  consider(block.end.condition);
}

/// The IR also has loops within one instruction, and through calls that are not inlined.
void ProfiledKernel::markLoop(const ir::Loop& loop) {
  const ir::OriginId last = ir.blocks[loop.latch].end.origin;
  ir::OriginId first = ir::kNone;
  for (ir::BlockId block = loop.header; block < loop.latch && first == ir::kNone; ++block) {
    for (const ir::Inst& inst : ir.blocks[block].insts) {
      if (first == ir::kNone) first = started(inst);
    }
  }
  if (first == ir::kNone || last >= originCount() || siteOf[last] == ir::kNone) return;
  if (ir.origins[first].function != ir.origins[last].function ||
      InstructionText(ir.origins[last].text).isCall())
    return;
  const auto announcement = [&](u32 which) {
    const auto origin =
        static_cast<ir::OriginId>(firstFreeAnnouncement() + 2 * loops.size() + which);
    return ir::Inst{ir::Op::Mov, {.type = ir::Type::U32}, {pc}, {pc}, origin};
  };
  ir.blocks[loop.header - 1].insts.push_back(announcement(0));
  std::vector<ir::Inst>& header = ir.blocks[loop.header].insts;
  header.insert(header.begin(), announcement(1));
  loops.push_back({siteOf[first], siteOf[last]});
}

void Counter::moveTo(KernelRecord& record) {
  endRequest();
  for (size_t site = 0; site < counts_.size(); ++site)
    record.sites[site].counts.add(std::exchange(counts_[site], {}));
  for (size_t loop = 0; loop < loops_.size(); ++loop) {
    record.loops[loop].entries += std::exchange(loops_[loop].entries, 0);
    record.loops[loop].iterations += std::exchange(loops_[loop].iterations, 0);
  }
}

void Counter::blockStarts(const machine::Block& block) {
  warpsPerBlock_ = block.warps.size();
  branches_.resize(block.cluster->blocks.size() * warpsPerBlock_);
  for (std::vector<Branch>& branches : branches_) branches.clear();
}

void Counter::instruction(const machine::Warp& warp, LaneMask lanes, ir::OriginId announced,
                          machine::Registers& registers) {
  if (announced >= kernel_.firstFreeAnnouncement()) {
    const u32 number = announced - kernel_.firstFreeAnnouncement();
    (number % 2 == 0 ? loops_[number / 2].entries : loops_[number / 2].iterations) += count(lanes);
    return;
  }
  const ir::OriginId origin = kernel_.started(announced);
  if (origin == ir::kNone) return;
  endRequest();
  std::vector<Branch>& branches = branches_[warp.block->rank * warpsPerBlock_ + warp.index];
  std::erase_if(branches, [&](const Branch& branch) {
    if ((branch.lanes & lanes) != 0 && (branch.lanes & ~lanes) != 0)
      ++counts_[branch.site].divergent;
    return (branch.lanes & lanes) != 0;
  });
  const u32 site = kernel_.siteOf[origin];
  if (kernel_.branches[origin]) branches.push_back({site, lanes});

  const auto [guard, inverted] = kernel_.guards[origin];
  LaneMask holds = lanes;
  for (const u32 lane : machine::Lanes(guard != ir::kNone ? lanes : 0)) {
    if (registers.read(guard, lane) == 0) holds &= ~(1U << lane);
  }
  Counts& counts = counts_[site];
  ++counts.executions;
  counts.lanes += count(lanes);
  counts.enabledLanes += count(inverted ? lanes & ~holds : holds);
}

void Counter::access(const machine::Warp& warp, const machine::MemoryAccess& access) {
  const bool global = access.space == ir::Space::Global;
  if ((!global && access.space != ir::Space::Shared) || access.inst.op == ir::Op::Service ||
      access.inst.origin >= kernel_.originCount())
    return;
  const u32 site = kernel_.siteOf[access.inst.origin];
  if (site == ir::kNone) return;
  if (&warp != requester_ || site != requestSite_) endRequest();
  requester_ = &warp;
  requestSite_ = site;
  (global ? global_ : shared_).push_back({access.lane, access.size, access.address});
}

void Counter::endRequest() {
  if (!global_.empty()) countSectors(counts_[requestSite_]);
  if (!shared_.empty()) countConflicts(counts_[requestSite_]);
  global_.clear();
  shared_.clear();
}

void Counter::countSectors(Counts& counts) {
  std::ranges::sort(global_, {}, &LaneAccess::address);
  u64 bytes = 0, end = 0;
  for (const LaneAccess& access : global_) {
    const u64 last = std::max(end, access.address + access.size);
    bytes += last - std::max(end, access.address);
    counts.globalSectors += alignUp(last, kSectorBytes) / kSectorBytes -
                            std::max(alignUp(end, kSectorBytes), access.address) / kSectorBytes;
    end = last;
  }
  ++counts.globalRequests;
  counts.idealSectors += alignUp(bytes, kSectorBytes) / kSectorBytes;
}

/// A pass serves one word of each bank, to any lanes. Wide accesses go by half or quarter warps.
void Counter::countConflicts(Counts& counts) {
  const u32 together = kBanks * kBankBytes / std::max(shared_[0].size, kBankBytes);
  for (u32 first = 0; first < kWarpSize; first += together) {
    words_.clear();
    for (const LaneAccess& access : shared_) {
      for (u32 offset = 0; access.lane - first < together && offset < access.size;
           offset += kBankBytes)
        words_.push_back((access.address + offset) / kBankBytes);
    }
    std::ranges::sort(words_);
    words_.erase(std::unique(words_.begin(), words_.end()), words_.end());
    std::array<u32, kBanks> passes{};
    for (const u64 word : words_) ++passes[word % kBanks];
    counts.bankConflicts += std::max(std::ranges::max(passes), 1U) - 1;
  }
  ++counts.sharedRequests;
}

}  // namespace margay::tools::profile
