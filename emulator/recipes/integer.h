// Recipes for carries, saturation and the special products. Values are 32 or 64-bit integers.
#pragma once

#include <optional>

#include "emulator/recipes/expr.h"

namespace margay::ir::recipes {

// A carry is a predicate, as the hardware keeps it: subtraction adds the complement, so its carry
// is set when there is no borrow. With no carry given, these are plain addition and subtraction.
Expr addWithCarry(const Expr& a, const Expr& b, const std::optional<Expr>& carry);
Expr subtractWithCarry(const Expr& a, const Expr& b, const std::optional<Expr>& carry);
/// The carry out of the addition of something to `a` that gave `sum`.
Expr carryOfAdd(const Expr& a, const Expr& sum, const std::optional<Expr>& carry);
Expr carryOfSubtract(const Expr& a, const Expr& b, const std::optional<Expr>& carry);

// For S32.
Expr addSaturating(const Expr& a, const Expr& b, const std::optional<Expr>& carry);
Expr subtractSaturating(const Expr& a, const Expr& b, const std::optional<Expr>& carry);

/// The nearest value that an integer of `bits` bits can hold, still in `a`'s type.
Expr saturate(const Expr& a, u32 bits, bool toSigned);

Expr absoluteDifference(const Expr& a, const Expr& b);

/// Bits 0 to 31, or 16 to 47, of the product of the low 24 bits of each.
Expr multiply24(const Expr& a, const Expr& b, bool high);

/// `c` plus the products of the `count` elements of `a` with bytes of `b`, from `firstByte` on.
/// Elements have the sign of their register's type.
Expr dotProduct(const Expr& a, const Expr& b, const Expr& c, u32 count, u32 firstByte);

/// The low or the high half of the product of two U64 polynomials whose coefficients are bits.
Expr carrylessProduct(const Expr& a, const Expr& b, bool high);

}  // namespace margay::ir::recipes
