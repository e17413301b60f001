// Logic, shifts, byte permutations and bit counts.
#include "emulator/recipes/bits.h"
#include "emulator/sass/lower/opcodes.h"

namespace margay::sass {
namespace {

namespace recipes = ir::recipes;
using ir::Op;

/// A truth table in which inputs that are all zeros or all ones no longer take part.
Expr lookUp(const std::array<Expr, 3>& inputs, u64 table) {
  for (u32 input = 0; input < inputs.size(); ++input) {
    const bool ones = inputs[input].is(lowBits(inputs[input].width()));
    if (!ones && !inputs[input].is(0)) continue;
    const u32 bit = 4U >> input;
    u64 fixed = 0;
    for (u32 row = 0; row < 8; ++row)
      fixed |= (table >> (ones ? row | bit : row & ~bit) & 1) << row;
    table = fixed;
  }
  return recipes::truthTable(inputs[0], inputs[1], inputs[2], static_cast<u8>(table));
}

/// The predicate says that the result is not zero, or (with .PAND, and) that another one holds.
void lowerLogic(Context& context) {
  context.require("LUT");
  const bool conjunction = context.take("PAND");
  const Operand nonZero = context.nextPredicate();
  const Operand& result = context.next();
  const std::array inputs{context.source(Type::U32), context.source(Type::U32),
                          context.source(Type::U32)};
  const Expr value = lookUp(inputs, context.nextImmediate());
  const Expr other = context.read(context.nextPredicate(false), Type::Pred);
  context.write(result, value);
  if (isDiscarded(nonZero)) return;
  const Expr any = value.compare(ir::Compare::Ne, 0);
  context.write(nonZero, conjunction ? any & other : any | other);
}

Expr readPredicateOrSign(Context& context) {
  Operand source = context.next();
  if (!takeSuffix(source, "SIGN")) return context.read(source, Type::Pred);
  return context.read(source, Type::S32) < 0;
}

void lowerPredicateLogic(Context& context) {
  context.require("LUT");
  const Operand results[] = {context.next(), context.next()};
  const std::array inputs{readPredicateOrSign(context), readPredicateOrSign(context),
                          readPredicateOrSign(context)};
  for (const Operand& result : results) {
    const u64 table = context.nextImmediate();
    if (!isDiscarded(result)) context.write(result, lookUp(inputs, table));
  }
}

/// One word of high:low, shifted as 64 bits. The type gives the sign and limits the count.
void lowerFunnelShift(Context& context) {
  static constexpr Choice<bool> kLeft[] = {{"L", true}, {"R", false}};
  static constexpr Choice<Type> kTypes[] = {
      {"U32", Type::U32}, {"S32", Type::S32}, {"U64", Type::U64}, {"S64", Type::S64}};
  const bool left = context.require(kLeft), wraps = context.take("W"), upper = context.take("HI");
  const Type type = context.require(kTypes);
  const Operand& result = context.next();
  const Expr low = context.source(Type::U32);
  Expr count = context.source(Type::U32);
  const Expr high = context.source(isSigned(type) ? Type::S32 : Type::U32);
  if (wraps) count = count & (bitsOf(type) - 1);
  if (left != upper) return context.write(result, left ? low << count : high >> count);
  if (bitsOf(type) == 64) {
    const Expr whole = pack(low, high).as(type);
    return context.write(result, left ? highWord(whole << count) : lowWord(whole >> count));
  }
  if (!wraps) count = min(count, 32);
  context.write(result, left ? recipes::funnelLeft(low, high, count)
                             : recipes::funnelRight(low, high, count));
}

/// A permutation that only extends one field of a source, as shifts and masks. The JIT knows the
/// range and the shape of what those give.
std::optional<Expr> asField(const Expr& low, const Expr& high, u64 selector) {
  constexpr u32 kSign = 8;
  const auto nibble = [&](u32 index) { return static_cast<u32>(selector >> 4 * index & 15); };
  const auto sourceOf = [&](u32 byte) { return (byte & 4) != 0 ? high : low; };
  const u32 first = nibble(0);
  if (first >= kSign) return std::nullopt;
  u32 length = 1;
  while (first % 4 + length < 4 && nibble(length) == first + length) ++length;
  bool zeros = true, signs = true;
  for (u32 i = length; i < 4; ++i) {
    zeros &= sourceOf(nibble(i)).is(0);
    signs &= nibble(i) == ((first + length - 1) | kSign);
  }
  if (!zeros && !signs) return std::nullopt;
  return recipes::extractBits(sourceOf(first).as(zeros ? Type::U32 : Type::S32),
                              low.like(first % 4 * 8), low.like(length * 8));
}

void lowerPermute(Context& context) {
  using enum recipes::PermuteMode;
  static constexpr Choice<recipes::PermuteMode> kModes[] = {
      {"F4E", Forward4},  {"B4E", Backward4},  {"RC8", Replicate8},
      {"ECL", ClampLeft}, {"ECR", ClampRight}, {"RC16", Replicate16}};
  const recipes::PermuteMode mode = context.take(kModes).value_or(Nibbles);
  const Operand& result = context.next();
  const Expr low = context.source(Type::U32), selector = context.source(Type::U32),
             high = context.source(Type::U32);
  std::optional<Expr> field;
  if (mode == Nibbles && selector.isConstant()) field = asField(low, high, selector.operand().bits);
  context.write(result, field ? *field : recipes::permuteBytes(low, high, selector, mode));
}

Expr readCount(Context& context, bool wraps) {
  const Expr count = context.source(Type::U32);
  return wraps ? count & 31 : count;
}

void lowerMask(Context& context) {
  const bool wraps = context.take("W");
  const Operand& result = context.next();
  const Expr position = readCount(context, wraps);
  context.write(result, recipes::bitMask(Type::U32, position, readCount(context, wraps)));
}

void lowerExtend(Context& context) {
  const Operand& result = context.next();
  const Expr value = context.source(context.take("U32") ? Type::U32 : Type::S32);
  context.write(result, recipes::extendLow(value, readCount(context, context.take("W"))));
}

void lowerLeadingBit(Context& context) {
  const Operand& result = context.next();
  context.skipPredicate();
  const Expr value = context.source(context.take("U32") ? Type::U32 : Type::S32);
  context.write(result, recipes::findLeadingBit(value, context.take("SH")));
}

template <Op kOp>
void lowerUnary(Context& context) {
  const Operand& result = context.next();
  context.write(result, context.source(Type::U32).apply(kOp));
}

constexpr Opcode kOpcodes[] = {
    {"LOP3", lowerLogic},
    {"PLOP3", lowerPredicateLogic},
    {"SHF", lowerFunnelShift},
    {"PRMT", lowerPermute},
    {"BMSK", lowerMask},
    {"SGXT", lowerExtend},
    {"FLO", lowerLeadingBit},
    {"POPC", lowerUnary<Op::Popc>},
    {"BREV", lowerUnary<Op::Brev>},
};

}  // namespace

std::span<const Opcode> bitOpcodes() { return kOpcodes; }

}  // namespace margay::sass
