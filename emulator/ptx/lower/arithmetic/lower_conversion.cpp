// cvt, in all its forms.
#include "emulator/ptx/lower/arithmetic/lowering.h"
#include "emulator/recipes/bits.h"
#include "emulator/recipes/floats.h"
#include "emulator/recipes/integer.h"
#include "emulator/recipes/packed_conversions.h"

namespace margay::ptx::arithmetic {
namespace {

using ir::Round;

constexpr TypeSet kAnyInteger = kIntegers | TypeSet{Type::U8, Type::S8};
constexpr TypeSet kScalars = kAnyInteger | kFloats | TypeSet{Type::F16, Type::BF16};

constexpr Choice<Round> kIntegerRoundings[] = {
    {"rni", Round::Nearest}, {"rzi", Round::Zero}, {"rmi", Round::Down}, {"rpi", Round::Up}};
constexpr Choice<Round> kNearestOrZero[] = {{"rn", Round::Nearest}, {"rz", Round::Zero}};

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
  return a.convert(ir::Type::TF32, round, takeClamps(context));
}

using recipes::Element;

struct Packed {
  Element element;
  Type holder;
  u32 count = 2;
};

constexpr Choice<Packed> kPacked[] = {
    {"f16x2", {Element::F16, Type::F16x2}},    {"bf16x2", {Element::BF16, Type::BF16x2}},
    {"e4m3x2", {Element::E4M3, Type::E4M3x2}}, {"e5m2x2", {Element::E5M2, Type::E5M2x2}},
    {"e3m2x2", {Element::E3M2, Type::B16}},    {"e2m3x2", {Element::E2M3, Type::B16}},
    {"e2m1x2", {Element::E2M1, Type::B8}},     {"ue8m0x2", {Element::E8M0, Type::B16}},
    {"e4m3x4", {Element::E4M3, Type::B32, 4}}, {"e5m2x4", {Element::E5M2, Type::B32, 4}},
    {"e3m2x4", {Element::E3M2, Type::B32, 4}}, {"e2m3x4", {Element::E2M3, Type::B32, 4}},
    {"e2m1x4", {Element::E2M1, Type::B16, 4}}, {"s2f6x2", {Element::S2F6, Type::B16}}};

/// The result's type is the first that is written.
std::optional<Packed> takePackedResult(Context& context) {
  for (const Modifier& modifier : context.instruction().modifiers) {
    if (std::ranges::count(kPacked, modifier.name, &Choice<Packed>::name) != 0)
      return context.take(kPacked);
    if (findType(modifier.name)) break;
  }
  return std::nullopt;
}

/// Between a pair of 16-bit floats and a narrower pair.
bool convertsPairs(const Packed& to, const Packed& from) {
  if (to.count != 2 || from.count != 2) return false;
  const auto [wide, narrow] = std::minmax(to.element, from.element);
  return roomOf(wide) == 16 && roomOf(narrow) < 16 &&
         (narrow < Element::E8M0 || wide == Element::BF16);
}

recipes::Conversion takeConversion(Context& context, Element to, Element from, bool stochastic) {
  constexpr Choice<Round> kZeroOrUp[] = {{"rz", Round::Zero}, {"rp", Round::Up}};
  if (to == Element::E8M0)
    return {to, from, context.require(kZeroOrUp, ".rz or .rp"),
            takeFlag(context, "satfinite", ir::kSatFinite)};
  recipes::Conversion conversion{to, from};
  if (!stochastic && roomOf(to) == 16 && from == Element::F32) {
    conversion.round = context.require(kNearestOrZero, ".rn or .rz");
  } else if (!stochastic) {
    context.require("rn");
  }
  if (roomOf(from) > roomOf(to) || (to == Element::BF16 && from != Element::E8M0)) {
    conversion.flags = takeClamps(context);
  } else if (from != Element::E8M0) {
    conversion.flags = takeFlag(context, "relu", ir::kRelu);
  }
  if (roomOf(to) < 16 && (conversion.flags & ir::kSatFinite) == 0)
    context.failMissing(".satfinite");
  return conversion;
}

/// The highest element is the first operand, or the upper half of a packed one.
void lowerPacked(Context& context, const Packed& to) {
  const std::optional<Packed> from = context.take(kPacked);
  if (!from) context.takeType({Type::F32});
  if (from && !convertsPairs(to, *from)) context.fail("there is no conversion between these types");
  if (to.count == 4) context.require("rs");
  const bool stochastic =
      to.count == 4 || (!from && roomOf(to.element) == 16 && context.take("rs"));
  recipes::Conversion conversion =
      takeConversion(context, to.element, from ? from->element : Element::F32, stochastic);
  const bool scalable = to.element == Element::S2F6 ||
                        (to.element == Element::BF16 && from && from->element != Element::E8M0);
  if (scalable && context.take("scaled::n2::ue8m0"))
    conversion.scales = source(context, from ? 2 : 3, Type::B16);
  std::vector<Expr> elements;
  if (from) {
    elements = unpackPair(source(context, 1, from->holder, Fit::Wider), from->element);
  } else if (to.count == 4) {
    for (const Operand& each : context.elements(context.operand(1), to.count))
      elements.emplace_back(context.builder(), ir::Type::F32, context.read(each, Type::F32));
  } else {
    for (const size_t index : {1U, 2U})
      elements.push_back(source(context, index, Type::F32, Fit::Wider));
  }
  if (!stochastic)
    return result(context, to.holder, convertPacked(conversion, elements), Fit::Wider);
  const Expr random = source(context, to.count == 4 ? 2 : 3, Type::B32);
  Expr packed = convertPacked(conversion, std::span(elements).first(2), random);
  if (to.count == 4) {
    const u32 bits = 2 * roomOf(to.element);
    packed = recipes::packElements(
        convertPacked(conversion, std::span(elements).last(2), random << bits), packed, bits);
  }
  result(context, to.holder, packed, Fit::Wider);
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
  if (const std::optional<Packed> packed = takePackedResult(context))
    return lowerPacked(context, *packed);
  const Type to = context.takeType(kScalars | TypeSet{Type::TF32});
  if (to == Type::TF32) return result(context, to, toTf32(context));
  const Type from = context.takeType(kScalars);
  result(context, to, betweenScalars(context, to, from), Fit::Wider);
}

constexpr Opcode kOpcodes[] = {{"cvt", lowerCvt}};

}  // namespace

std::span<const Opcode> conversionOpcodes() { return kOpcodes; }

}  // namespace margay::ptx::arithmetic
