#include "emulator/recipes/bits.h"

#include <array>
#include <optional>

namespace margay::ir::recipes {
namespace {

/// The truth tables of a, b and c themselves.
constexpr std::array<u8, 3> kInputTables{0xf0, 0xcc, 0xaa};
constexpr u8 kAlways = 0xff;

/// A function of three inputs as `rest ^ (input & change)`, or as `rest | input`, where neither
/// `rest` nor `change` depends on that input.
struct Split {
  size_t input = 0;
  u8 rest = 0;
  u8 change = 0;
  bool isOr = false;
  u32 ops = 0;
};

/// The split that needs the fewest ops; none for a constant.
std::optional<Split> cheapestSplit(u8 table) {
  const auto opsOf = [](u8 part) { return cheapestSplit(part).value_or(Split{}).ops; };
  std::optional<Split> best;
  for (size_t input = 0; input < kInputTables.size(); ++input) {
    const u32 distance = 4U >> input;
    const u32 whenSet = table & kInputTables[input], whenClear = table ^ whenSet;
    const auto set = static_cast<u8>(whenSet | whenSet >> distance);
    const auto clear = static_cast<u8>(whenClear | whenClear << distance);
    if (set == clear) continue;
    Split split{input, clear, static_cast<u8>(set ^ clear), set == kAlways};
    split.ops = opsOf(clear) + u32{clear != 0};
    if (!split.isOr) split.ops += opsOf(split.change) + u32{split.change != kAlways};
    if (!best || split.ops < best->ops) best = split;
  }
  return best;
}

}  // namespace

Expr bitMask(Type type, const Expr& position, const Expr& length) {
  return ~(length.as(type).like(-1) << length) << position;
}

Expr extendLow(const Expr& a, const Expr& length) {
  if (!isSigned(a.type())) return a & bitMask(a.type(), length.like(0), length);
  const Expr spare = length.like(a.width()) - min(length, a.width());
  return a << spare >> spare;
}

Expr extractBits(const Expr& a, const Expr& position, const Expr& length) {
  if (position.isConstant() && length.isConstant() && !length.is(0)) {
    const u64 end = position.operand().bits + length.operand().bits;
    if (end >= a.width()) return a >> position;
    if (isSigned(a.type())) return a << (a.width() - end) >> (length.like(a.width()) - length);
  }
  return extendLow(a >> position, length);
}

Expr extractElement(const Expr& a, u32 index, u32 bits) {
  const Expr count = a.as(Type::U32);
  return extractBits(a, count.like(index * bits), count.like(bits));
}

Expr insertBits(const Expr& field, const Expr& base, const Expr& position, const Expr& length) {
  const Expr mask = bitMask(base.type(), position, length);
  return (base & ~mask) | (field << position & mask);
}

Expr packElements(const Expr& low, const Expr& high, u32 bits) {
  return low.asUnsigned() | high.asUnsigned() << bits;
}

Expr findLeadingBit(const Expr& a, bool asShift) {
  const Expr magnitude = isSigned(a.type()) ? a ^ a >> (a.width() - 1) : a;
  const Expr zeros = magnitude.asUnsigned().apply(Op::Clz);
  return asShift ? (zeros < a.width()).select(zeros, -1) : zeros.like(a.width() - 1) - zeros;
}

Expr funnelLeft(const Expr& low, const Expr& high, const Expr& count) {
  return high << count | low.asUnsigned() >> (count.like(32) - count);
}

Expr funnelRight(const Expr& low, const Expr& high, const Expr& count) {
  return low.asUnsigned() >> count | high << (count.like(32) - count);
}

Expr truthTable(const Expr& a, const Expr& b, const Expr& c, u8 table) {
  const std::optional<Split> split = cheapestSplit(table);
  if (!split) return a.like(table == 0 ? 0 : -1);
  const Expr input = std::array{a, b, c}[split->input];
  const Expr rest = truthTable(a, b, c, split->rest);
  return split->isOr ? rest | input : rest ^ (input & truthTable(a, b, c, split->change));
}

Expr permuteBytes(const Expr& low, const Expr& high, const Expr& selector, PermuteMode mode) {
  if (mode == PermuteMode::Nibbles) return low.apply(Op::Permute, {high, selector});
  // For each mode, the nibbles that selectors 3, 2, 1 and 0 stand for.
  constexpr u64 kNibbles[] = {0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
                              0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  const u64 table = kNibbles[static_cast<u8>(mode) - 1];
  const Expr row = (selector & 3) * 0x22 + 0x10;
  return low.apply(Op::Permute, {high, low.like(table).apply(Op::Permute, {table >> 32, row})});
}

}  // namespace margay::ir::recipes
