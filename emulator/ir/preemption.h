// Places where a warp gives way to others, so that a seeded schedule can come between two accesses.
#pragma once

#include "emulator/ir/program.h"

namespace margay::ir {

/// Adds one after each guest instruction that touches memory which other threads can reach.
void addPreemptionPoints(Body& body);

/// A preemption point is a ClusterWait that waits for nothing. So both engines stop there, as at
/// any barrier, and neither needs to know of it.
inline bool isPreemptionPoint(const Inst& inst) {
  return inst.op == Op::ClusterWait && inst.mods.aux != 0;
}

}  // namespace margay::ir
