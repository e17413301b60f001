// Code that wakes whole quads of lanes, to give a texture lookup its gradients.
//
// Before sm_90, that is how ptxas spells gradients in three dimensions. For each lane of a quad in
// turn, BMOV.PQUAD wakes all four, shuffles give them that lane's operands, FSWZADD moves the
// others' positions by its gradients, and TEX takes the differences. A MOV in only that lane keeps
// the result.
//
// No engine can run a lane that is not active. So each thread takes the shuffled operands to be its
// own, which is true in the turn that it keeps, and works out all four lanes' values by itself.
#pragma once

#include "emulator/sass/lower/context.h"

namespace margay::sass {

/// Returns false if the instruction has no part in such code.
bool lowerInQuad(KernelState& kernel, const Instruction& instruction);

/// Gives the registers the values that they have in one lane of the quad.
void viewQuadLane(KernelState& kernel, u32 lane);

/// The place in its quad of the lane whose values the registers hold.
Expr placeInQuad(Context& context);

}  // namespace margay::sass
