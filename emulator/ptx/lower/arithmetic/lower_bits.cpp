// Logic, shifts, bit counts and bit fields.
#include "emulator/ptx/lower/arithmetic/lowering.h"
#include "emulator/recipes/bits.h"

namespace margay::ptx::arithmetic {
namespace {

using ir::Op;
using recipes::PermuteMode;

constexpr TypeSet kLogical = kBits | TypeSet{Type::Pred};

/// Writes a result whose bits above its type are already zero.
void cleanResult(Context& context, Type type, const Expr& value) {
  result(context, type, value.as(irType(type)));
}

template <Op kOp>
void lowerLogic(Context& context) {
  const Type type = context.takeType(kLogical);
  const Expr a = source(context, 1, type);
  cleanResult(context, type, a.apply(kOp, {source(context, 2, type)}));
}

void lowerNot(Context& context) {
  const Type type = context.takeType(kLogical);
  cleanResult(context, type, source(context, 1, type) ^ lowBits(bitsOf(type)));
}

void lowerCnot(Context& context) {
  const Type type = context.takeType(kBits);
  const Expr a = source(context, 1, type);
  cleanResult(context, type, equal(a, 0).select(a.like(1), 0));
}

void lowerLop3(Context& context) {
  constexpr Choice<Op> kCombiners[] = {{"and", Op::And}, {"or", Op::Or}};
  const std::optional<Op> combiner = context.take(kCombiners);
  const Type type = context.takeType({Type::B32});
  const Expr a = source(context, 1, type), b = source(context, 2, type);
  const Expr c = source(context, 3, type);
  const Expr value = recipes::truthTable(a, b, c, static_cast<u8>(context.immediate(4)));
  if (!combiner) return result(context, type, value);

  const auto [word, predicate] = context.pair(0);
  if (predicate == nullptr) context.failMissing("a result of the form d|p");
  const Expr q = source(context, 5, Type::Pred);
  const Expr p = value.compare(ir::Compare::Ne, 0).apply(*combiner, {q});
  context.write(*word, type, value.operand());
  context.write(*predicate, Type::Pred, p.operand());
}

template <Op kOp>
void lowerShift(Context& context) {
  const Type type = context.takeType(kOp == Op::Shl ? kBits : kBits | kIntegers);
  const Expr a = source(context, 1, type);
  result(context, type, a.apply(kOp, {source(context, 2, Type::U32)}));
}

/// A bit count under `.wrap` or `.clamp`; the recipes clamp by themselves.
Expr count(Context& context, size_t index, bool wrap) {
  const Expr value = source(context, index, Type::U32);
  return wrap ? value & 31 : value;
}

void lowerShf(Context& context) {
  constexpr Choice<bool> kLefts[] = {{"l", true}, {"r", false}};
  const bool left = context.require(kLefts, ".l or .r");
  const bool wrap = context.require(kWraps, ".clamp or .wrap");
  const Type type = context.takeType({Type::B32});
  const Expr low = source(context, 1, type), high = source(context, 2, type);
  const Expr given = count(context, 3, wrap), by = wrap ? given : min(given, 32);
  result(context, type,
         left ? recipes::funnelLeft(low, high, by) : recipes::funnelRight(low, high, by));
}

template <Op kOp>
void lowerWholeWord(Context& context) {
  const Type type = context.takeType(kLongBits);
  result(context, kOp == Op::Brev ? type : Type::U32, source(context, 1, type).apply(kOp));
}

void lowerBfind(Context& context) {
  const bool asShift = context.take("shiftamt");
  const Type type = context.takeType(kLongIntegers);
  result(context, Type::U32, recipes::findLeadingBit(source(context, 1, type), asShift));
}

void lowerFns(Context& context) {
  const Type type = context.takeType({Type::B32});
  const Expr mask = source(context, 1, type), base = source(context, 2, type);
  result(context, type, mask.apply(Op::NthSetBit, {base, source(context, 3, type)}));
}

/// The position or length of a field. The 32-bit forms read only its low byte.
Expr fieldBound(Context& context, size_t index, Type type) {
  const Expr value = source(context, index, Type::U32);
  if (value.isConstant() && value.operand().bits > 0xff) {
    context.fail(context.operand(index), "a field's position and length are from 0 to 255");
  }
  return bitsOf(type) == 32 ? value & 0xff : value;
}

/// Whether ptxas works out the field as it compiles, which for some fields departs from the manual.
bool isFolded(const Context& context, const Expr& position, const Expr& length) {
  return position.isConstant() && length.isConstant() && !context.target().debug;
}

void lowerBfe(Context& context) {
  const Type type = context.takeType(kLongIntegers);
  const Expr a = source(context, 1, type), position = fieldBound(context, 2, type);
  const Expr length = fieldBound(context, 3, type);
  // ptxas folds a signed field that lies wholly past the top to -1, whatever the sign.
  if (type == Type::S32 && isFolded(context, position, length) && !length.is(0) &&
      position.operand().bits >= 32) {
    return result(context, type, a.like(~u32{0}));
  }
  result(context, type, recipes::extractBits(a, position, length));
}

void lowerBfi(Context& context) {
  const Type type = context.takeType(kLongBits);
  const Expr field = source(context, 1, type), base = source(context, 2, type);
  const Expr position = fieldBound(context, 3, type);
  Expr length = fieldBound(context, 4, type);
  // Unless it starts at a byte, a constant field gets its mask from a shift that wraps.
  if (type == Type::B32 && isFolded(context, position, length) &&
      position.operand().bits % 8 != 0) {
    length = length & 31;
  }
  result(context, type, recipes::insertBits(field, base, position, length));
}

void lowerSzext(Context& context) {
  const bool wrap = context.require(kWraps, ".clamp or .wrap");
  const Type type = context.takeType(kWords);
  const Expr a = source(context, 1, type);
  result(context, type, recipes::extendLow(a, count(context, 2, wrap)));
}

void lowerBmsk(Context& context) {
  const bool wrap = context.require(kWraps, ".clamp or .wrap");
  const Type type = context.takeType({Type::B32});
  const Expr position = count(context, 1, wrap);
  result(context, type, recipes::bitMask(irType(type), position, count(context, 2, wrap)));
}

void lowerPrmt(Context& context) {
  constexpr Choice<PermuteMode> kModes[] = {
      {"f4e", PermuteMode::Forward4},   {"b4e", PermuteMode::Backward4},
      {"rc8", PermuteMode::Replicate8}, {"ecl", PermuteMode::ClampLeft},
      {"ecr", PermuteMode::ClampRight}, {"rc16", PermuteMode::Replicate16}};
  const PermuteMode mode = context.take(kModes).value_or(PermuteMode::Nibbles);
  const Type type = context.takeType({Type::B32});
  const Expr low = source(context, 1, type), high = source(context, 2, type);
  result(context, type, recipes::permuteBytes(low, high, source(context, 3, type), mode));
}

constexpr Opcode kOpcodes[] = {
    {"and", lowerLogic<Op::And>},
    {"bfe", lowerBfe},
    {"bfi", lowerBfi},
    {"bfind", lowerBfind},
    {"bmsk", lowerBmsk},
    {"brev", lowerWholeWord<Op::Brev>},
    {"clz", lowerWholeWord<Op::Clz>},
    {"cnot", lowerCnot},
    {"fns", lowerFns},
    {"lop3", lowerLop3},
    {"not", lowerNot},
    {"or", lowerLogic<Op::Or>},
    {"popc", lowerWholeWord<Op::Popc>},
    {"prmt", lowerPrmt},
    {"shf", lowerShf},
    {"shl", lowerShift<Op::Shl>},
    {"shr", lowerShift<Op::Shr>},
    {"szext", lowerSzext},
    {"xor", lowerLogic<Op::Xor>},
};

}  // namespace

std::span<const Opcode> bitOpcodes() { return kOpcodes; }

}  // namespace margay::ptx::arithmetic
