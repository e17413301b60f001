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

Expr carrylessProduct(const Expr& a, const Expr& b, bool high) {
  // Of words. With only every fourth bit of each factor, no carry reaches the next bit that counts.
  const auto product = [&](u32 first, u32 second) {
    constexpr u64 kEveryFourth = 0x1111'1111'1111'1111;
    const auto part = [](const Expr& word, u32 i) {
      return word & ((kEveryFourth << i % 4) & lowBits(32));
    };
    const Expr x = a >> first * 32, y = b >> second * 32;
    Expr whole = a.like(0);
    for (u32 bit = 0; bit < 4; ++bit) {
      Expr sum = a.like(0);
      for (u32 i = 0; i < 4; ++i) {
        const Expr factor = part(x, i);
        sum = sum ^ (factor * part(y, 4 + bit - i));
      }
      whole = whole | (sum & (kEveryFourth << bit));
    }
    return whole;
  };
  const Expr outer = high ? product(1, 1) : product(0, 0), crossing = product(0, 1);
  const Expr middle = crossing ^ product(1, 0);
  return outer ^ (high ? middle >> 32 : middle << 32);
}

}  // namespace margay::ir::recipes
