// Recipes that move values between the lanes of a warp. Each takes the mask of its members.
#pragma once

#include <utility>

#include "emulator/recipes/expr.h"

namespace margay::ir::recipes {

/// The value, and whether its lane was in range.
std::pair<Expr, Expr> shuffle(Builder& builder, Operand members, ShuffleMode mode, Operand value,
                              Operand lane, Operand clamp = imm32(kWarpSize - 1));

Expr activeMask(Builder& builder);
Expr ballot(Builder& builder, Operand members, Operand vote = immPred(true), u16 flags = 0);
inline Expr lowestLane(const Expr& mask) { return mask.apply(Op::Brev).apply(Op::Clz); }

enum class Vote : u8 { Any, All, Same };
/// `ayes` is the vote's ballot, which All does not need.
Expr outcome(Builder& builder, Operand members, Vote mode, Operand vote, Operand ayes,
             u16 flags = 0);

/// The members that hold the lane's value.
Expr matchAny(Builder& builder, Operand members, Operand value);
/// The members if they all hold one value, or else 0, and whether they do.
std::pair<Expr, Expr> matchAll(Builder& builder, Operand members, Operand value);

/// The least or the greatest of the members' F32 values, where -0 is less than +0. NaNs are left
/// out, unless all are NaNs or `propagatesNan`.
Expr floatExtremum(Builder& builder, Operand members, const Expr& value, bool least,
                   bool propagatesNan);

/// The lowest of the candidates, and whether that is this lane.
std::pair<Expr, Expr> elect(Builder& builder, const Expr& candidates);

/// Transposes an 8×8 matrix of 16-bit elements, of which each lane of the warp holds two.
Expr transposeTile(Builder& builder, Operand tile);

}  // namespace margay::ir::recipes
