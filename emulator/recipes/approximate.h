// Recipes for the functions that the GPU approximates. They are made of exact ops, so every engine
// and host gives the same bits: within the manual's bounds, but not always the hardware's.
//
// With `ftz`, subnormal operands and results are zeros.
#pragma once

#include "emulator/recipes/expr.h"

namespace margay::ir::recipes {

/// F32, or F64 with `ftz`, which reads and writes only the upper word.
Expr approximateReciprocal(const Expr& a, bool ftz);
/// F32 or F64; with `ftz`, F64 is as for the reciprocal.
Expr approximateRsqrt(const Expr& a, bool ftz);

// F32.
Expr approximateSqrt(const Expr& a, bool ftz);
Expr approximateLog2(const Expr& a, bool ftz);
Expr approximateSine(const Expr& a);
Expr approximateCosine(const Expr& a);
/// As the hardware takes them: of an angle that has been divided by 2π.
Expr approximateSineOfTurns(const Expr& turns);
Expr approximateCosineOfTurns(const Expr& turns);

// F32, F16 or BF16.
Expr approximateExp2(const Expr& a, bool ftz);
Expr approximateTanh(const Expr& a);

/// An F32 quotient is the product of these, which the caller forms as any other product.
struct QuotientFactors {
  Expr dividend;
  Expr reciprocal;
};

/// Without `fullRange`, a divisor above 2^126 has a reciprocal of zero.
QuotientFactors approximateQuotient(const Expr& a, const Expr& b, bool ftz, bool fullRange);

}  // namespace margay::ir::recipes
