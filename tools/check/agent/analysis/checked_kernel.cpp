#include "tools/check/agent/analysis/checked_kernel.h"

#include "emulator/base/address_map.h"
#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/ir/marks.h"
#include "emulator/ir/passes/passes.h"
#include "tools/check/agent/analysis/passes.h"
#include "tools/text/printable.h"

namespace margay::tools::check {
namespace {

using ir::Op;
using Role = Site::Role;

/// For an instruction that the IR has nothing for, its role and its Site::number.
std::pair<Role, u32> roleOfText(std::string_view whole) {
  const InstructionText text(whole);
  const auto count = [&] {
    const std::string_view last = trim(text.operands.substr(text.operands.rfind(',') + 1));
    return static_cast<u32>(toUnsigned(last.substr(0, last.find_first_of(" ;"))).value_or(0));
  };
  // Where ptxas knows that a warp is whole, this is all that it leaves of __syncwarp().
  if (text.mnemonic == "NOP") return {Role::WarpSync, 0};
  if (text.opcode == "cp.async.commit_group" || text.mnemonic == "LDGDEPBAR")
    return {Role::CommitCopies, 0};
  if (text.opcode == "cp.async.wait_group") return {Role::AwaitCopies, count()};
  if (text.mnemonic == "DEPBAR")
    return {Role::AwaitCopies, text.operands.find('{') == std::string_view::npos ? count() : 0};
  if (text.opcode == "cp.async.wait_all" || text.opcode.starts_with("cp.async.mbarrier") ||
      text.mnemonic == "ARRIVES")
    return {Role::AwaitCopies, ir::kNone};
  return {Role::None, 0};
}

/// A constant at a fixed address needs a check only if that is outside its variable.
bool isFixedAndValid(const ir::Inst& load, const ir::Kernel& kernel) {
  if (load.mods.space != ir::Space::Const || load.srcs[0].isReg) return false;
  return load.origin == ir::kNone ||
         std::ranges::all_of(kernel.origins[load.origin].variables, [&](const auto& variable) {
           return load.srcs[0].bits - variable.address < variable.size;
         });
}

Role roleOfOp(const ir::Inst& inst, const ir::Kernel& kernel) {
  switch (inst.op) {
    case Op::Load: return isFixedAndValid(inst, kernel) ? Role::Compute : Role::Access;
    case Op::Store:
    case Op::Atomic: return Role::Access;
    case Op::YieldPoint: return Role::None;
    case Op::Copy: return Role::Copy;
    case Op::MBarrier: return Role::MBarrier;
    case Op::Fence: return Role::Fence;
    case Op::Service: return Role::Service;
    case Op::Special:
    case Op::Clock:
    case Op::ActiveMask:
    case Op::ReadLane:
    case Op::Sleep: return Role::Compute;
    default: break;
  }
  switch (ir::info(inst.op).kind) {
    case ir::OpKind::Pure: return Role::Compute;
    case ir::OpKind::Collective: return Role::Collective;
    case ir::OpKind::Barrier: return Role::Barrier;
    default: return Role::Other;
  }
}

bool touches(const ir::Inst& inst, const std::vector<bool>& registers) {
  const auto among = [&](const ir::Operand& each) { return each.isReg && registers[each.id()]; };
  return std::ranges::any_of(inst.dsts, among) || std::ranges::any_of(inst.srcs, among);
}

/// The registers that a value from memory or from another lane can reach.
std::vector<bool> taintableRegisters(const ir::Kernel& kernel, u32 tools) {
  std::vector<bool> taintable(kernel.registers.size());
  std::vector<std::vector<const ir::Inst*>> readers(taintable.size());
  std::vector<const ir::Inst*> open;
  for (const ir::Block& block : kernel.blocks) {
    for (const ir::Inst& inst : block.insts) {
      const bool loads = inst.op == Op::LoadMatrix ||
                         (inst.op == Op::Load && inst.mods.space <= ir::Space::Shared);
      if ((tools & (loads ? kInitcheck : inst.op == Op::Shuffle ? kSynccheck : 0U)) != 0)
        open.push_back(&inst);
      for (const ir::Operand& source : inst.srcs) {
        if (source.isReg) readers[source.id()].push_back(&inst);
      }
    }
  }
  while (!open.empty()) {
    const ir::Inst& inst = *open.back();
    open.pop_back();
    for (const ir::Operand& result : inst.dsts) {
      if (taintable[result.id()]) continue;
      taintable[result.id()] = true;
      open.insert(open.end(), readers[result.id()].begin(), readers[result.id()].end());
    }
  }
  return taintable;
}

}  // namespace

CheckedKernel::CheckedKernel(LoweredKernel marked, const Module& module, u32 tools)
    : constants(module.constants()), format_(module.format()), tools_(tools) {
  keepMarks(marked.program);
  ir_ = ir::prepare(std::move(marked.program));
  std::ranges::sort(constants, {}, &Constant::offset);
  describeShared(marked.staticSharedBytes);
  const std::vector<bool> taintable = taintableRegisters(ir_, tools);
  sites.resize(ir_.origins.size());
  assignRoles(taintable);
  addBranchSites(taintable);
  if (sites.size() >> kSiteBits != 0)
    throw CodeError(CodeError::Kind::Unsupported, "it has too many instructions to be checked");
  for (const ir::Block& block : ir_.blocks) {
    for (const ir::Inst& inst : block.insts) {
      if (inst.origin == ir::kNone || sites[inst.origin].role == Role::None) continue;
      sites[inst.origin].inst = &inst;
      if (sites[inst.origin].role == Role::Collective)
        describeCollective(sites[inst.origin], block);
    }
  }
  describeAccesses(*this);
  if (!isSass()) findVariables(*this);
}

/// The other marks write temporaries, and so go.
void CheckedKernel::keepMarks(ir::Program& program) const {
  if ((tools_ & (kRacecheck | kSynccheck)) == 0) return;
  const ir::Operand kept = ir::Builder(program).reg(ir::RegClass::B32, "$mark");
  for (ir::Block& block : program.blocks) {
    for (ir::Inst& inst : block.insts) {
      if (ir::isMark(inst) && roleOfText(program.origins[inst.origin].text).first != Role::None)
        inst.dsts = {kept};
    }
  }
}

void CheckedKernel::describeShared(u32 staticBytes) {
  const bool reservesFirst = !isSass() || format_.architecture >= 90;
  sharedStart = reservesFirst ? kReservedSharedBytes : 0;
  staticSharedEnd = sharedStart + staticBytes;
  const auto namesReserved = [](const ir::Origin& origin) {
    return origin.text.find("%reserved_smem") != std::string::npos;
  };
  usesReservedShared = !isSass() ? std::ranges::any_of(ir_.origins, namesReserved)
                                 : reservesFirst || ir_.sharedBytes > staticSharedEnd;
}

/// The guest instruction's other ops keep the origin that they had, which has no role.
Site& CheckedKernel::claim(ir::Inst& inst, Role role) {
  ir_.origins.push_back(inst.origin != ir::kNone ? ir_.origins[inst.origin] : ir::Origin{});
  inst.origin = static_cast<ir::OriginId>(ir_.origins.size() - 1);
  sites.resize(ir_.origins.size());
  sites.back().role = role;
  return sites.back();
}

void CheckedKernel::assignRoles(const std::vector<bool>& taintable) {
  for (ir::Block& block : ir_.blocks) {
    for (ir::Inst& inst : block.insts) {
      if (ir::isMark(inst)) {
        const auto [role, number] = roleOfText(ir_.origins[inst.origin].text);
        if (role != Role::None) claim(inst, role).number = number;
      } else if (const Role role = roleOfOp(inst, ir_);
                 role == Role::Compute ? touches(inst, taintable) : role != Role::None) {
        claim(inst, role);
      }
      copiesAsync |= inst.op == Op::Copy;
      handsOver |= inst.op == Op::Fence || inst.op == Op::MBarrier ||
                   inst.op == Op::ClusterArrive ||
                   (inst.op == Op::Barrier && inst.srcs[1] != ir::imm32(0));
    }
  }
}

void CheckedKernel::addBranchSites(const std::vector<bool>& taintable) {
  const std::vector<SkippedSyncs> all = (tools_ & kSynccheck) != 0
                                            ? findSkippedSyncs(*this)
                                            : std::vector<SkippedSyncs>(ir_.blocks.size());
  const ir::Operand unused =
      ir::Operand::reg(ir::RegClass::Pred, static_cast<ir::RegId>(ir_.registers.size()));
  ir_.registers.push_back({unused.cls, "$branch"});
  for (ir::BlockId id = 0; id < ir_.blocks.size(); ++id) {
    ir::Block& block = ir_.blocks[id];
    const ir::Operand condition = block.end.condition;
    const bool skips = all[id][0].any() || all[id][1].any();
    if (block.end.kind != ir::Terminator::Kind::Branch || !condition.isReg ||
        !(skips || taintable[condition.id()]))
      continue;
    block.insts.push_back(
        {Op::Mov, {.type = ir::Type::Pred}, {unused}, {condition}, block.end.origin});
    Site& site = claim(block.insts.back(), Role::Branch);
    if (!skips) continue;
    site.number = static_cast<u32>(skippedSyncs.size());
    skippedSyncs.push_back(all[id]);
  }
}

/// The votes that ptxas adds for uniform registers order nothing.
void CheckedKernel::describeCollective(Site& site, const ir::Block& block) const {
  const ir::Inst& inst = *site.inst;
  const InstructionText text(ir_.origins[inst.origin].text);
  site.synchronises = !inst.mods.has(ir::kImplicit) &&
                      (!isSass() || inst.op != Op::Ballot || text.mnemonic == "VOTE");
  if (inst.op == Op::LoadMatrix || inst.op == Op::StoreMatrix) site.size = 16;
  for (const ir::Inst& earlier : std::span(block.insts.data(), &inst)) {
    if (inst.op == Op::Ballot && !isSass() && earlier.op == Op::Or &&
        earlier.dsts[0] == inst.srcs[0] && !earlier.srcs[0].isReg &&
        ir_.registers[inst.srcs[0].id()].name.empty())
      site.mask = static_cast<LaneMask>(earlier.srcs[0].bits);
  }
}

}  // namespace margay::tools::check
