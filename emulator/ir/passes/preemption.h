// Places where a warp gives way to others, so that a seeded schedule can come between two accesses.
#pragma once

#include "emulator/ir/program.h"

namespace margay::ir {

/// Adds one after each guest instruction that touches memory which other threads can reach.
void addPreemptionPoints(Body& body);

inline Inst yieldPoint(YieldReason reason, OriginId origin) {
  return {.op = Op::YieldPoint, .mods = {.aux = static_cast<u32>(reason)}, .origin = origin};
}

inline bool isPreemptionPoint(const Inst& inst) {
  return inst.op == Op::YieldPoint && inst.mods.as<YieldReason>() == YieldReason::Preemption;
}

}  // namespace margay::ir
