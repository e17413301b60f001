// Conversions between number types, single and packed.
#include "emulator/recipes/bits.h"
#include "emulator/recipes/floats.h"
#include "emulator/recipes/integer.h"
#include "emulator/recipes/packed_conversions.h"
#include "emulator/sass/lower/modifiers.h"
#include "emulator/sass/lower/opcodes.h"

namespace margay::sass {
namespace {

namespace recipes = ir::recipes;
using ir::Round;

Round takeIntegralRounding(Context& context) {
  static constexpr Choice<Round> kModes[] = {
      {"TRUNC", Round::Zero}, {"FLOOR", Round::Down}, {"CEIL", Round::Up}};
  return context.take(kModes).value_or(Round::Nearest);
}

void lowerIntegerToFloat(Context& context) {
  const Type to = context.take(kFloatTypes).value_or(Type::F32);
  const Type from = context.take(kIntegerTypes).value_or(Type::S32);
  const Operand& result = context.next();
  const Expr a = readScalar(context, context.next(), from);
  context.write(result, recipes::convertNumber(a, to, takeRounding(context)));
}

/// A NaN gives 0 with .NTZ, and otherwise the top bit of the type. Only numbers extend their sign.
Expr toInteger(const Expr& a, Type to, Round round, u16 flags, bool nanIsZero) {
  const Expr value = recipes::convertNumber(a, to, round, flags).promoted();
  const bool givesZero = bitsOf(to) < 64 && a.type() != Type::F64;
  if (nanIsZero ? givesZero : !givesZero && bitsOf(to) >= 32) return value;
  return a.compare(ir::Compare::Num, a).select(value, nanIsZero ? 0 : u64{1} << (bitsOf(to) - 1));
}

/// On other types .FTZ has effects that the IR lacks, and that no compiler asks for.
u16 takeFlush(Context& context, bool applies) {
  return applies ? context.takeFlag("FTZ", ir::kFtz) : u16{0};
}

void lowerFloatToInteger(Context& context) {
  const Type to = context.take(kIntegerTypes).value_or(Type::S32);
  const Type from = context.take(kFloatTypes).value_or(Type::F32);
  const Round round = takeIntegralRounding(context);
  const u16 flags = takeFlush(context, from == Type::F32);
  const Operand& result = context.next();
  const Expr a = readScalar(context, context.next(), from);
  context.write(result, toInteger(a, to, round, flags, context.take("NTZ")));
}

void lowerFloatToFloat(Context& context) {
  const Type to = context.require(kFloatTypes), from = context.require(kFloatTypes);
  const Round round = takeRounding(context);
  const u16 flags = takeFlush(context, from == Type::F32 ? to == Type::BF16 : to == Type::F32);
  const Operand &result = context.next(), &source = context.next();
  if (to != Type::F64)
    return context.write(result, readScalar(context, source, from).convert(to, round, flags));
  // The sign changes last, so that a NaN keeps its bits.
  Expr wide = readScalar(context, bare(source), from).convert(to);
  if (source.absolute) wide = abs(wide);
  context.write(result, source.negated ? -wide : wide);
}

void lowerRoundToIntegral(Context& context) {
  const Type type = context.take(kFloatTypes).value_or(Type::F32);
  const ir::Mods mods{.round = takeIntegralRounding(context),
                      .flags = takeFlush(context, type == Type::F32)};
  const Operand& result = context.next();
  context.write(result, readScalar(context, context.next(), type).apply(ir::Op::FRound, {}, mods));
}

/// An immediate that holds packed elements is written as the float that has its bits.
Expr nextPacked(Context& context, Type type) {
  const Operand& source = context.next();
  if (source.kind != OperandKind::Float) return readScalar(context, source, type);
  Operand bits = source;
  bits.kind = OperandKind::Integer;
  bits.value = static_cast<s64>(source.bits);
  return readScalar(context, bits, type);
}

/// Puts the low bits of the next operand above the `bits` that `packed` has, if there is room.
Expr mergeNext(Context& context, const Expr& packed, u32 bits) {
  const Expr rest = nextPacked(context, bits == 16 ? Type::U16 : Type::U32);
  return recipes::packElements(packed, rest, bits);
}

/// F2FP. PACK_AB converts two sources, the high element first; UNPACK_B the two elements of one.
void lowerPackedFloats(Context& context) {
  using recipes::Element;
  using enum Element;
  static constexpr Choice<Element> kTypes[] = {{"F16", F16},   {"BF16", BF16}, {"F32", F32},
                                               {"TF32", TF32}, {"E4M3", E4M3}, {"E5M2", E5M2},
                                               {"E3M2", E3M2}, {"E2M3", E2M3}, {"E2M1", E2M1},
                                               {"E8", E8M0},   {"S2_6", S2F6}};
  enum class Sources : u8 { One, Two, Packed };
  struct Layout {
    Sources sources;
    bool merges = false;
  };
  static constexpr Choice<Layout> kLayouts[] = {
      {"PACK_AB", {Sources::Two}},     {"PACK_AB_MERGE_C", {Sources::Two, true}},
      {"PACK_B", {Sources::One}},      {"MERGE_C", {Sources::One, true}},
      {"UNPACK_B", {Sources::Packed}}, {"UNPACK_B_MERGE_C", {Sources::Packed, true}}};
  const Element to = context.take(kTypes).value_or(F16), from = context.take(kTypes).value_or(F32);
  const Layout layout = context.require(kLayouts);
  recipes::Conversion conversion{to, from, takeRounding(context),
                                 static_cast<u16>(context.takeFlag("RELU", ir::kRelu) |
                                                  context.takeFlag("SATFINITE", ir::kSatFinite))};
  if (roomOf(to) <= 8 && to != E8M0 && (conversion.flags & ir::kSatFinite) == 0)
    context.failMissing("SATFINITE");
  const Operand& result = context.next();
  std::vector<Expr> elements;
  if (layout.sources == Sources::Packed) {
    elements = unpackPair(nextPacked(context, roomOf(from) == 4   ? Type::U8
                                              : roomOf(from) == 8 ? Type::U16
                                                                  : Type::U32),
                          from);
  } else {
    for (u32 i = layout.sources == Sources::Two ? 2 : 1; i > 0; --i)
      elements.push_back(context.source(Type::F32));
  }
  const auto bits = static_cast<u32>(elements.size()) * roomOf(to);
  if (layout.sources == Sources::Two && context.take("RS")) {
    // The bits that are merged are the random ones too.
    const Expr random = nextPacked(context, Type::U32),
               packed = convertPacked(conversion, elements, random);
    return context.write(result,
                         layout.merges ? recipes::packElements(packed, random, bits) : packed);
  }
  if (to == S2F6) {
    const Expr last = nextPacked(context, Type::U32);
    conversion.scales = last >> 16;
    return context.write(result,
                         recipes::packElements(convertPacked(conversion, elements), last, bits));
  }
  if (!layout.merges && context.operandsLeft() != 0)
    conversion.scales = nextPacked(context, Type::U16);
  const Expr packed = convertPacked(conversion, elements);
  context.write(result, layout.merges ? mergeNext(context, packed, bits) : packed);
}

void lowerNarrowing(Context& context) {
  const Type to = context.require(kIntegerTypes);
  context.require("S32");
  context.require("SAT");
  const Operand& result = context.next();
  context.write(result, recipes::saturate(context.source(Type::S32), bitsOf(to), isSigned(to)));
}

/// I2IP. The third source's suffix is the number of its bits that are kept.
void lowerPackedIntegers(Context& context) {
  struct Element {
    u32 bits;
    bool isSigned;
  };
  static constexpr Choice<Element> kElements[] = {
      {"U8", {8, false}}, {"S8", {8, true}}, {"U16", {16, false}}, {"S16", {16, true}},
      {"U4", {4, false}}, {"S4", {4, true}}, {"U2", {2, false}},   {"S2", {2, true}}};
  const Element element = context.require(kElements);
  context.require("S32");
  const bool relu = context.take("SATRELU");
  if (!relu) context.require("SAT");
  const Operand& result = context.next();
  const auto narrowed = [&] {
    const Expr a = context.source(Type::S32);
    return recipes::saturate(relu ? max(a, 0) : a, element.bits, element.isSigned) &
           lowBits(element.bits);
  };
  const Expr high = narrowed();
  const Expr packed = recipes::packElements(narrowed(), high, element.bits);
  Operand rest = context.next();
  takeSuffix(rest, std::to_string(32 - 2 * element.bits));
  const Expr kept = readScalar(context, rest, element.bits == 8 ? Type::U16 : Type::U32);
  context.write(result, recipes::packElements(packed, kept, 2 * element.bits));
}

void lowerFloatsToBytes(Context& context) {
  static constexpr Choice<Type> kBytes[] = {{"U8", Type::U8}, {"S8", Type::S8}};
  const Type to = context.require(kBytes);
  context.require("F32");
  const Round round = takeIntegralRounding(context);
  const bool relu = context.take("RELU"), nanIsZero = context.take("NTZ") || relu;
  const Operand& result = context.next();
  const auto narrowed = [&] {
    const Expr a = context.source(Type::F32);
    if (a.is(0)) return a.asUnsigned();
    const Expr value = toInteger(a, to, round, 0, nanIsZero);
    return (relu ? max(value, 0) : value) & 0xff;
  };
  const Expr high = narrowed();
  context.write(result, mergeNext(context, recipes::packElements(narrowed(), high, 8), 16));
}

constexpr Opcode kOpcodes[] = {
    {"I2F", lowerIntegerToFloat}, {"I2FP", lowerIntegerToFloat},  {"F2I", lowerFloatToInteger},
    {"F2F", lowerFloatToFloat},   {"FRND", lowerRoundToIntegral}, {"F2FP", lowerPackedFloats},
    {"I2I", lowerNarrowing},      {"I2IP", lowerPackedIntegers},  {"F2IP", lowerFloatsToBytes},
};

}  // namespace

std::span<const Opcode> conversionOpcodes() { return kOpcodes; }

}  // namespace margay::sass
