// Collective ops and convergence barriers whose lanes arrive in several strands.
#pragma once

#include <bit>
#include <utility>

#include "emulator/machine/rows.h"
#include "emulator/machine/state.h"

namespace margay::machine {

inline WarpOp opOf(Warp& warp, const Strand& strand) {
  return {*strand.step, warp, strand.registers, strand.lanes};
}

/// The union of the member masks of a collective op's active lanes.
LaneMask membersOf(const WarpOp& op);

/// Whether some active lane names another that names different live members.
bool masksDisagree(const WarpOp& op, LaneMask live);

/// Whether an engine must stop at a collective op or a barrier, and leave it to the scheduler.
/// `strand` has the lanes that the engine is running, and `live` those of the whole warp.
inline bool mustStop(const WarpOp& op, LaneMask strand, LaneMask live) {
  if (op.step().kind == ir::OpKind::Collective) {
    const LaneMask absent = live & ~(op.mods().has(ir::kMayLeave) ? strand : op.mask());
    return (absent != 0 && (membersOf(op) & absent) != 0) ||
           (op.mods().has(ir::kReentrant) && masksDisagree(op, live));
  }
  if (op.step().inst->op != ir::Op::YieldPoint) return true;
  if (op.srcCount() != 0 && (trueLanes(op.srcRow<u32>(0)) & op.mask()) == 0) return false;
  switch (op.mods().as<ir::YieldReason>()) {
    // What one lane loads alone is not for all to see.
    case ir::YieldReason::SharedLoad: return !std::has_single_bit(op.mask());
    // Code that keeps a barrier's word itself has a condition instead.
    case ir::YieldReason::NewPhase:
      return op.srcCount() != 0 || std::exchange(op.warp().block->cluster->phaseCompleted, false);
    default: return true;
  }
}

/// The lanes of a strand at a collective op that name the same live members as its first.
LaneMask lanesWithFirstMask(Warp& warp, const Strand& strand);

/// Makes a strand wait at its collective op, for which all its lanes name the same members. Runs
/// the op if those are all at a like one.
void reachCollective(Warp& warp, Strand& strand);

/// Runs the ops that were waiting only for lanes which have exited.
void retryCollectives(Warp& warp);

/// If no lane of a warp can go on until another does, lets those through that a GPU would.
void unblock(Warp& warp);

}  // namespace margay::machine
