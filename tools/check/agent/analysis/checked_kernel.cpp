#include "tools/check/agent/analysis/checked_kernel.h"

#include "emulator/base/address_map.h"
#include "emulator/ir/passes/passes.h"
#include "tools/check/agent/analysis/passes.h"

namespace margay::tools::check {
namespace {

using ir::Op;
using Role = Site::Role;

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
    case Op::ElidedWarpSync: return Role::WarpSync;
    case Op::AsyncCommit: return Role::CommitCopies;
    case Op::AsyncWait: return Role::AwaitCopies;
    case Op::AcquireTensorMap: return Role::AcquireMap;
    case Op::Copy:
    case Op::TensorCopy: return Role::Copy;
    case Op::MBarrier: return Role::MBarrier;
    case Op::WarpgroupMma: return Role::Product;
    case Op::WarpgroupWait: return Role::AwaitProducts;
    case Op::TmemAllocate:
    case Op::TmemLoad:
    case Op::TmemStore:
    case Op::TmemCopy:
    case Op::TmemShift:
    case Op::TmemMma: return Role::Tmem;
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
    case ir::OpKind::Annotation: return Role::None;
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
  for (ir::Block& block : marked.program.blocks)
    std::erase_if(block.insts, [](const ir::Inst& inst) { return inst.op == Op::Mark; });
  const bool followsOrder = (tools & (kRacecheck | kSynccheck)) != 0;
  ir_ = ir::prepare(std::move(marked.program),
                    followsOrder ? ir::Annotations::Keep : ir::Annotations::Drop);
  std::ranges::sort(constants, {}, &Constant::offset);
  describeShared(marked.staticSharedBytes);
  const std::vector<bool> taintable = taintableRegisters(ir_, tools);
  assignRoles(taintable);
  if (usesWarpgroups && (tools & kRacecheck) != 0) addSumSites();
  addBranchSites(taintable);
  if (sites.size() >> kSiteBits != 0)
    throw CodeError(CodeError::Kind::Unsupported, "it has too many instructions to be checked");
  for (const ir::Block& block : ir_.blocks) {
    for (const ir::Inst& inst : block.insts) {
      if (inst.site == 0) continue;
      sites[inst.site].inst = &inst;
      if (sites[inst.site].role == Role::Collective) describeCollective(sites[inst.site]);
    }
  }
  describeAccesses(*this);
  needsProxyFences = std::ranges::any_of(sites, &Site::asyncProxy);
  if (!isSass()) findVariables(*this);
}

void CheckedKernel::describeShared(u32 staticBytes) {
  sharedStart = isSass() ? reservedShared(format_.architecture).leading : kReservedSharedBytes;
  staticSharedEnd = sharedStart + staticBytes;
  usesReservedShared =
      isSass() ? sharedStart != 0 || ir_.sharedBytes > staticSharedEnd : ir_.asksForReservedShared;
}

Site& CheckedKernel::claim(ir::Inst& inst, Role role) {
  inst.site = static_cast<u32>(sites.size());
  return sites.emplace_back(Site{.role = role});
}

void CheckedKernel::assignRoles(const std::vector<bool>& taintable) {
  for (ir::Block& block : ir_.blocks) {
    for (ir::Inst& inst : block.insts) {
      const Role role = roleOfOp(inst, ir_);
      if (role == Role::Compute ? touches(inst, taintable) : role != Role::None) claim(inst, role);
      copiesAsync |= role == Role::Copy || (role == Role::Access && inst.mods.has(ir::kBulk));
      usesWarpgroups |=
          role == Role::Product || role == Role::AwaitProducts || inst.op == Op::WarpgroupCommit;
      handsOver |= inst.op == Op::WarpgroupCommit || inst.op == Op::Fence ||
                   inst.op == Op::MBarrier || inst.op == Op::ClusterArrive ||
                   (inst.op == Op::Barrier && inst.srcs[1] != ir::imm32(0));
    }
  }
}

void CheckedKernel::addSumSites() {
  const std::vector<bool> sums = registersOfSums(ir_);
  for (ir::Block& block : ir_.blocks) {
    for (ir::Inst& inst : std::exchange(block.insts, {})) {
      if (touches(inst, sums))
        claim(block.insts.emplace_back(ir::Inst{.op = Op::Probe, .origin = inst.origin}),
              Role::Sums);
      block.insts.push_back(std::move(inst));
    }
  }
}

void CheckedKernel::addBranchSites(const std::vector<bool>& taintable) {
  const std::vector<SkippedSyncs> all = (tools_ & kSynccheck) != 0
                                            ? findSkippedSyncs(*this)
                                            : std::vector<SkippedSyncs>(ir_.blocks.size());
  for (ir::BlockId id = 0; id < ir_.blocks.size(); ++id) {
    ir::Block& block = ir_.blocks[id];
    const ir::Operand condition = block.end.condition;
    const bool skips = all[id][0].any() || all[id][1].any();
    if (block.end.kind != ir::Terminator::Kind::Branch || !condition.isReg ||
        !(skips || taintable[condition.id()]))
      continue;
    block.insts.push_back({.op = Op::Probe, .srcs = {condition}, .origin = block.end.origin});
    Site& site = claim(block.insts.back(), Role::Branch);
    if (!skips) continue;
    site.skips = static_cast<u32>(skippedSyncs.size());
    skippedSyncs.push_back(all[id]);
  }
}

void CheckedKernel::describeCollective(Site& site) const {
  const ir::Inst& inst = *site.inst;
  site.synchronises = !inst.mods.has(ir::kImplicit);
  if (inst.op == Op::LoadMatrix || inst.op == Op::StoreMatrix) site.size = 16;
  if (inst.origin != ir::kNone) site.mask = ir_.origins[inst.origin].voteMask;
}

}  // namespace margay::tools::check
