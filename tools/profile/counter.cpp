#include "tools/profile/counter.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace margay::tools::profile {
namespace {

enum class LoopProbe : u8 { Entry, Iteration };

constexpr u64 kSectorBytes = 32;
constexpr u32 kBanks = 32, kBankBytes = 4;

u64 count(LaneMask lanes) { return static_cast<u64>(std::popcount(lanes)); }

}  // namespace

ProfiledKernel::ProfiledKernel(runtime::LoadedKernel& loaded) : MarkedKernel(loaded) {
  for (const ir::Loop& loop : ir.loops) addProbes(loop);
  decode(ir::Op::Probe, Counter::countLoop);
}

/// The IR also has loops within one instruction, and through calls that are not inlined.
void ProfiledKernel::addProbes(const ir::Loop& loop) {
  const ir::OriginId last = ir.blocks[loop.latch].end.origin;
  ir::OriginId first = ir::kNone;
  for (ir::BlockId block = loop.header; block < loop.latch && first == ir::kNone; ++block) {
    for (const ir::Inst& inst : ir.blocks[block].insts) {
      if (first == ir::kNone) first = started(inst);
    }
  }
  if (first == ir::kNone || last >= originCount() || siteOf[last] == ir::kNone) return;
  if (ir.origins[first].function != ir.origins[last].function ||
      ir.origins[last].kind == ir::InstructionKind::Call)
    return;
  const auto probe = [&](LoopProbe which) {
    return ir::Inst{.op = ir::Op::Probe,
                    .mods = {.aux = static_cast<u32>(which)},
                    .site = static_cast<u32>(loops.size())};
  };
  ir.blocks[loop.header - 1].insts.push_back(probe(LoopProbe::Entry));
  std::vector<ir::Inst>& header = ir.blocks[loop.header].insts;
  header.insert(header.begin(), probe(LoopProbe::Iteration));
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

void Counter::countLoop(const machine::WarpOp& op) {
  LoopCounts& loop = static_cast<Counter&>(*op.launch().observer).loops_[op.step().inst->site];
  (op.mods().as<LoopProbe>() == LoopProbe::Entry ? loop.entries : loop.iterations) +=
      count(op.mask());
}

void Counter::blockStarts(const machine::Block& block) {
  warpsPerBlock_ = block.warps.size();
  branches_.resize(block.cluster->blocks.size() * warpsPerBlock_);
  for (std::vector<Branch>& branches : branches_) branches.clear();
}

void Counter::instruction(const machine::Warp& warp, LaneMask lanes, ir::OriginId origin,
                          machine::Registers& registers) {
  endRequest();
  std::vector<Branch>& branches = branches_[warp.block->rank * warpsPerBlock_ + warp.index];
  std::erase_if(branches, [&](const Branch& branch) {
    if ((branch.lanes & lanes) != 0 && (branch.lanes & ~lanes) != 0)
      ++counts_[branch.site].divergent;
    return (branch.lanes & lanes) != 0;
  });
  const u32 site = kernel_.siteOf[origin];
  if (kernel_.ir.origins[origin].transfersControl()) branches.push_back({site, lanes});
  Counts& counts = counts_[site];
  ++counts.executions;
  counts.lanes += count(lanes);
  counts.enabledLanes += count(kernel_.enabledLanes(origin, lanes, registers));
}

void Counter::access(const machine::Warp& warp, const machine::MemoryAccess& access) {
  const bool global = access.space == ir::Space::Global;
  if ((!global && access.space != ir::Space::Shared) || access.inst.op == ir::Op::Service ||
      access.inst.origin >= kernel_.originCount())
    return;
  // The tensor cores read their operands themselves, with no request from a lane.
  const ir::Op op = access.inst.op;
  if (op == ir::Op::WarpgroupMma || op == ir::Op::TmemMma || op == ir::Op::TmemCopy) return;
  const u32 site = kernel_.siteOf[access.inst.origin];
  if (site == ir::kNone) return;
  if (&warp != requester_ || site != requestSite_) endRequest();
  requester_ = &warp;
  requestSite_ = site;
  bulk_ = access.inst.mods.has(ir::kBulk);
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
/// A bulk copy moves whole lines, and has no conflicts.
void Counter::countConflicts(Counts& counts) {
  const u32 together = kBanks * kBankBytes / std::max(shared_[0].size, kBankBytes);
  for (u32 first = 0; first < kWarpSize && !bulk_; first += together) {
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
