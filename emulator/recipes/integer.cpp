#include "emulator/recipes/integer.h"

#include "emulator/recipes/bits.h"

namespace margay::ir::recipes {
namespace {

/// `result`, or the limit on `a`'s side of zero where `overflow` is negative.
Expr limitOnOverflow(const Expr& a, const Expr& result, const Expr& overflow) {
  return (overflow < 0).select(a >> 31 ^ lowBits(31), result);
}

}  // namespace

Expr addWithCarry(const Expr& a, const Expr& b, const std::optional<Expr>& carry) {
  const Expr sum = a + b;
  return carry ? sum + carry->select(a.like(1), 0) : sum;
}

Expr subtractWithCarry(const Expr& a, const Expr& b, const std::optional<Expr>& carry) {
  const Expr difference = a - b;
  return carry ? difference - carry->select(a.like(0), 1) : difference;
}

Expr carryOfAdd(const Expr& a, const Expr& sum, const std::optional<Expr>& carry) {
  const Expr wrapped = sum.asUnsigned() < a;
  return carry ? wrapped | (*carry & equal(sum, a)) : wrapped;
}

Expr carryOfSubtract(const Expr& a, const Expr& b, const std::optional<Expr>& carry) {
  return carry ? (a.asUnsigned() > b) | (*carry & equal(a, b)) : a.asUnsigned() >= b;
}

Expr addSaturating(const Expr& a, const Expr& b, const std::optional<Expr>& carry) {
  const Expr sum = addWithCarry(a, b, carry);
  return limitOnOverflow(a, sum, (a ^ sum) & (b ^ sum));
}

Expr subtractSaturating(const Expr& a, const Expr& b, const std::optional<Expr>& carry) {
  const Expr difference = subtractWithCarry(a, b, carry);
  return limitOnOverflow(a, difference, (a ^ difference) & (a ^ b));
}

Expr saturate(const Expr& a, u32 bits, bool toSigned) {
  const u32 valueBits = bits - u32{toSigned};
  const bool tooWide = a.width() - u32{isSigned(a.type())} > valueBits;
  const Expr capped = tooWide ? min(a, lowBits(valueBits)) : a;
  if (!isSigned(a.type())) return capped;
  if (!toSigned) return max(capped, 0);
  return tooWide ? max(capped, ~lowBits(valueBits)) : capped;
}

Expr absoluteDifference(const Expr& a, const Expr& b) { return max(a, b) - min(a, b); }

Expr multiply24(const Expr& a, const Expr& b, bool high) {
  const Expr x = extractElement(a, 0, 24), y = extractElement(b, 0, 24);
  if (!high) return x * y;
  return (x << 8).apply(Op::MulHi, {y << 8});
}

Expr dotProduct(const Expr& a, const Expr& b, const Expr& c, u32 count, u32 firstByte) {
  Expr sum = c;
  for (u32 i = 0; i < count; ++i) {
    sum = sum + extractElement(a, i, 32 / count) * extractElement(b, firstByte + i, 8);
  }
  return sum;
}

}  // namespace margay::ir::recipes
