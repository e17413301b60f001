// Recipes for bit fields, funnel shifts, truth tables and byte permutations. Values are 32 or
// 64-bit integers unless a recipe says otherwise, and every position and length is a U32.
#pragma once

#include "emulator/recipes/expr.h"

namespace margay::ir::recipes {

/// `length` set bits from `position` upwards, as far as `type` has room.
Expr bitMask(Type type, const Expr& position, const Expr& length);

/// The low `length` bits, extended by the sign of `a`'s type. No bits give 0.
Expr extendLow(const Expr& a, const Expr& length);

/// Past its top, `a` reads as its sign.
Expr extractBits(const Expr& a, const Expr& position, const Expr& length);
/// Element `index` of a register that is cut into elements of `bits` bits.
Expr extractElement(const Expr& a, u32 index, u32 bits);

/// `base`, with a field replaced by the low bits of `field`.
Expr insertBits(const Expr& field, const Expr& base, const Expr& position, const Expr& length);

/// Two elements of `bits` bits side by side, as a U32. Their own higher bits are zero.
Expr packElements(const Expr& low, const Expr& high, u32 bits);

/// The position of the highest bit that differs from the sign, or the left shift that would bring
/// it to the top. All ones if there is none.
Expr findLeadingBit(const Expr& a, bool asShift);

/// The high word of high:low shifted left, and the low word of it shifted right, by at most 32.
Expr funnelLeft(const Expr& low, const Expr& high, const Expr& count);
Expr funnelRight(const Expr& low, const Expr& high, const Expr& count);

/// Each bit of the result is bit 4a + 2b + c of `table`.
Expr truthTable(const Expr& a, const Expr& b, const Expr& c, u8 table);

enum class PermuteMode : u8 {
  Nibbles,
  Forward4,
  Backward4,
  Replicate8,
  ClampLeft,
  ClampRight,
  Replicate16
};

/// Four of the eight bytes of high:low. Every mode but the first reads two bits of `selector`.
Expr permuteBytes(const Expr& low, const Expr& high, const Expr& selector, PermuteMode mode);

}  // namespace margay::ir::recipes
