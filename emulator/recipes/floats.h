// Recipes that work on the bits of floats, and conversions in the steps that hosts do well.
#pragma once

#include "emulator/recipes/expr.h"

namespace margay::ir::recipes {

/// Changes the sign bit alone, even of a NaN.
Expr copySign(const Expr& sign, const Expr& magnitude);

/// Zero counts as Normal.
enum class FloatClass : u8 { Finite, Infinite, Number, NotANumber, Normal, Subnormal };

Expr isOfClass(const Expr& a, FloatClass which);

/// Half 0 or 1 of an F16x2 or BF16x2.
Expr halfOf(const Expr& pair, u32 index);

/// An op on each element of pairs of F32, which are in 64-bit registers.
Expr onSinglePairs(Builder& builder, Op op, const Mods& mods, std::span<const Operand> pairs);

/// What Convert gives, but that an integer of under 32 bits is zero-extended, and BF16 to F32 with
/// no flags keeps a NaN's bits.
Expr convertNumber(const Expr& a, Type to, Round round = Round::Nearest, u16 flags = 0);

/// F32 to TF32, with ties away from zero. The GPU does this in integer arithmetic, so a NaN only
/// loses its low bits, and `satFinite` steps it down as it does an infinity.
Expr roundToTf32Away(const Expr& a, bool satFinite);

}  // namespace margay::ir::recipes
