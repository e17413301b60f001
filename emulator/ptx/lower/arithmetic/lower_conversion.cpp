// cvt, in all its forms.
#include "emulator/ptx/lower/arithmetic/lowering.h"
#include "emulator/recipes/bits.h"
#include "emulator/recipes/floats.h"
#include "emulator/recipes/integer.h"
#include "emulator/semantics/float_format.h"

namespace margay::ptx::arithmetic {
namespace {

using ir::Round;

constexpr TypeSet kAnyInteger = kIntegers | TypeSet{Type::U8, Type::S8};
constexpr TypeSet kScalars = kAnyInteger | kFloats | TypeSet{Type::F16, Type::BF16};
constexpr TypeSet kBytePairs{Type::E4M3x2, Type::E5M2x2};
constexpr TypeSet kHalfPairs{Type::F16x2, Type::BF16x2};

constexpr Choice<Round> kIntegerRoundings[] = {
    {"rni", Round::Nearest}, {"rzi", Round::Zero}, {"rmi", Round::Down}, {"rpi", Round::Up}};
constexpr Choice<Round> kNearestOrZero[] = {{"rn", Round::Nearest}, {"rz", Round::Zero}};

ir::Type byteElementOf(Type pair) { return pair == Type::E4M3x2 ? ir::Type::E4M3 : ir::Type::E5M2; }

u16 takeClamps(Context& context) {
  return takeFlag(context, "relu", ir::kRelu) | takeFlag(context, "satfinite", ir::kSatFinite);
}

/// `.ftz` needs an F32 on one side. The GPU ignores it when the other side is F16.
u16 takeConversionFlush(Context& context, Type to, Type from) {
  if (to != Type::F32 && from != Type::F32) return 0;
  const u16 flush = takeFlush(context, Type::F32);
  return to == Type::F16 || from == Type::F16 || isInteger(from) ? 0 : flush;
}

u16 takeSaturate(Context& context, Type to, Type from) {
  return to == Type::BF16 || from == Type::BF16 ? 0 : takeFlag(context, "sat", ir::kSat);
}

Expr betweenIntegers(Context& context, Type to, Type from, const Expr& a) {
  const bool holdsAll = isSigned(to) == isSigned(from) ? bitsOf(to) >= bitsOf(from)
                                                       : isSigned(to) && bitsOf(to) > bitsOf(from);
  const bool sat = !holdsAll && context.take("sat");
  return (sat ? recipes::saturate(a, bitsOf(to), isSigned(to)) : a).to(irType(to));
}

Expr withinFloatType(Context& context, const Expr& a, u16 flags) {
  if (const std::optional<Round> round = context.take(kIntegerRoundings)) {
    return a.apply(ir::Op::FRound, {}, {.round = *round, .flags = flags});
  }
  // A plain F32 or F64 is copied, NaN and all.
  return flags == 0 && a.width() > 16 ? a : a.convert(a.type(), Round::Nearest, flags);
}

Expr betweenScalars(Context& context, Type to, Type from) {
  const Expr a = source(context, 1, from, Fit::Wider);
  if (isInteger(to) && isInteger(from)) return betweenIntegers(context, to, from, a);
  if (from == Type::F32 && isFloat(to) && bitsOf(to) == 16) {
    if (const u16 clamps = takeClamps(context)) {
      return a.convert(irType(to), context.require(kNearestOrZero, ".rn or .rz"), clamps);
    }
  }
  const u16 flush = takeConversionFlush(context, to, from), sat = takeSaturate(context, to, from);
  if (isInteger(to)) {  // It saturates whether it says so or not.
    const Round round =
        context.require(kIntegerRoundings, "an integer rounding mode, such as .rzi");
    return recipes::convertNumber(a, irType(to), round, flush);
  }
  if (to == from) return withinFloatType(context, a, flush | sat);
  Round round = Round::Nearest;
  if (isInteger(from) || bitsOf(to) < bitsOf(from)) {
    round = context.require(kRoundings, "a rounding mode");
  } else if (to == Type::BF16 || from == Type::BF16) {
    round = context.take(kRoundings).value_or(round);
  }
  return recipes::convertNumber(a, irType(to), round, flush | sat);
}

Expr toTf32(Context& context) {
  const Expr a = source(context, 1, context.takeType({Type::F32}));
  if (context.take("rna")) return recipes::roundToTf32Away(a, context.take("satfinite"));
  const Round round = context.require(kNearestOrZero, ".rna, .rn or .rz");
  return a.convert(ir::Type::TF32, round, takeFlag(context, "relu", ir::kRelu));
}

/// Two F32 operands, the upper half first, or the halves of one packed operand.
std::pair<Expr, Expr> lowAndHigh(Context& context, Type from) {
  const Expr a = source(context, 1, from, Fit::Wider);
  if (from == Type::F32) return {source(context, 2, from, Fit::Wider), a};
  if (from == Type::F16x2) return {recipes::halfOf(a, 0), recipes::halfOf(a, 1)};
  const ir::Type element = byteElementOf(from);
  return {(a & 0xff).as(element), (a >> 8).as(element)};
}

Expr toPair(Context& context, Type to) {
  const bool toBytes = kBytePairs.contains(to);
  const TypeSet packed = toBytes             ? TypeSet{Type::F16x2}
                         : to == Type::F16x2 ? kBytePairs
                                             : TypeSet{};
  const Type from = context.takeType(packed | TypeSet{Type::F32});
  Round round = Round::Nearest;
  if (toBytes || from != Type::F32) {
    context.require("rn");
  } else {
    round = context.require(kNearestOrZero, ".rn or .rz");
  }
  const u16 flags =
      kBytePairs.contains(from) ? takeFlag(context, "relu", ir::kRelu) : takeClamps(context);
  if (toBytes && (flags & ir::kSatFinite) == 0) context.failMissing(".satfinite");

  const ir::Type element = toBytes ? byteElementOf(to) : semantics::elementOf(irType(to));
  const auto [low, high] = lowAndHigh(context, from);
  const Expr first = low.convert(element, round, flags);
  return recipes::packElements(first, high.convert(element, round, flags), bitsOf(element));
}

/// Two saturated integers, the second lowest, below the low bits of a third operand if they leave
/// room for it.
void lowerPack(Context& context) {
  struct Element {
    u32 bits;
    bool isSigned;
  };
  constexpr Choice<Element> kElements[] = {
      {"u2", {2, false}}, {"s2", {2, true}}, {"u4", {4, false}},   {"s4", {4, true}},
      {"u8", {8, false}}, {"s8", {8, true}}, {"u16", {16, false}}, {"s16", {16, true}}};
  context.require("sat");
  const Element element = context.require(kElements, "a type of 2, 4, 8 or 16 bits");
  const Type from = context.takeType({Type::S32});
  const auto narrowed = [&](size_t index) {
    const Expr x = source(context, index, from);
    return recipes::saturate(x, element.bits, element.isSigned) & lowBits(element.bits);
  };
  const Expr high = narrowed(1);
  Expr packed = recipes::packElements(narrowed(2), high, element.bits);
  if (element.bits < 16) {
    const Expr rest = source(context, 3, context.takeType({Type::B32}));
    packed = recipes::packElements(packed, rest, 2 * element.bits);
  }
  result(context, Type::U32, packed);
}

void lowerCvt(Context& context) {
  if (context.take("pack")) return lowerPack(context);
  const Type to = context.takeType(kScalars | kBytePairs | kHalfPairs | TypeSet{Type::TF32});
  if (to == Type::TF32) return result(context, to, toTf32(context));
  if (!kScalars.contains(to)) return result(context, to, toPair(context, to), Fit::Wider);
  const Type from = context.takeType(kScalars);
  result(context, to, betweenScalars(context, to, from), Fit::Wider);
}

constexpr Opcode kOpcodes[] = {{"cvt", lowerCvt}};

}  // namespace

std::span<const Opcode> conversionOpcodes() { return kOpcodes; }

}  // namespace margay::ptx::arithmetic
