#include "emulator/ir/passes/preemption.h"

#include <utility>

namespace margay::ir {
namespace {

bool mayRace(const Inst& inst) {
  if (info(inst.op).kind == OpKind::Barrier || (info(inst.op).traits & (kReads | kWrites)) == 0)
    return false;
  switch (inst.op) {
    case Op::Fence:
    case Op::Sleep:
    case Op::Trap:
    case Op::Reconverge:
    case Op::WarpSync: return false;
    default: return inst.mods.space != Space::Const && inst.mods.space != Space::Local;
  }
}

}  // namespace

void addPreemptionPoints(Body& body) {
  for (Block& block : body.blocks) {
    std::vector<Inst> insts = std::exchange(block.insts, {});
    bool due = false;
    for (size_t index = 0; index < insts.size(); ++index) {
      const OriginId origin = insts[index].origin;
      due |= mayRace(insts[index]);
      block.insts.push_back(std::move(insts[index]));
      const bool ends = index + 1 == insts.size() || insts[index + 1].origin != origin;
      if (ends && std::exchange(due, false))
        block.insts.push_back(yieldPoint(YieldReason::Preemption, origin));
    }
  }
}

}  // namespace margay::ir
