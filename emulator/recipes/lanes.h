// Recipes that move values between the lanes of a warp. Each takes the mask of its members.
#pragma once

#include <utility>

#include "emulator/recipes/expr.h"

namespace margay::ir::recipes {

/// The value, and whether its lane was in range.
std::pair<Expr, Expr> shuffle(Builder& builder, Operand members, ShuffleMode mode, Operand value,
                              Operand lane, Operand clamp = imm32(kWarpSize - 1));

/// Transposes an 8×8 matrix of 16-bit elements, of which each lane of the warp holds two.
Expr transposeTile(Builder& builder, Operand tile);

}  // namespace margay::ir::recipes
