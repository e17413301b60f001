// What instructions of the uniform datapath need in order to act once for their warp.
#pragma once

#include "emulator/recipes/transfers.h"
#include "emulator/sass/lower/context.h"

namespace margay::sass {

/// A predicate that holds in just one of the lanes that run the instruction: the one whose operands
/// it has, if lanes are being served in turn, so that the checkers know whose effect it is.
Expr isIssuingLane(Context& context);

/// Each thread has its own copy of the uniform registers. After an instruction that `ran` in only
/// some lanes, this hands what it wrote to them to the other active lanes too.
void spreadUniformResults(Context& context, ir::Operand ran);

/// An instruction of the uniform datapath has its effect once, however many lanes run it.
template <class Body>
void oncePerWarp(Context& context, Body body) {
  ir::recipes::emitIf(context.builder(), isIssuingLane(context).operand(), body);
}

}  // namespace margay::sass
