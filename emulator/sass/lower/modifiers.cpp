#include "emulator/sass/lower/modifiers.h"

#include "emulator/recipes/bits.h"
#include "emulator/semantics/float_format.h"

namespace margay::sass {
namespace {

namespace recipes = ir::recipes;

constexpr u32 kHalfSign = 0x8000, kPairSigns = 0x8000'8000;

/// An immediate's bits in `type`, though it may be spelt in another format of the same value.
u64 bitsIn(const Operand& source, Type type) {
  constexpr Type kTypes[] = {Type::F16, Type::BF16, Type::F32, Type::F64};
  const Type from = kTypes[static_cast<u8>(source.format)];
  if (from == type || source.kind != OperandKind::Float) return source.bits;
  const semantics::FloatFormat format = semantics::formatOf(from);
  if (format.isNan(source.bits)) return semantics::formatOf(type).canonicalNan();
  return semantics::reformat(semantics::formatOf(type), format, source.bits);
}

}  // namespace

ir::Round takeRounding(Context& context) {
  using enum ir::Round;
  static constexpr Choice<ir::Round> kModes[] = {
      {"RN", Nearest}, {"RM", Down}, {"RP", Up}, {"RZ", Zero}};
  return context.take(kModes).value_or(Nearest);
}

u16 takeFloatFlags(Context& context) {
  return context.takeFlag("FTZ", ir::kFtz) | context.takeFlag("SAT", ir::kSat) |
         context.takeFlag("RELU", ir::kRelu);
}

Expr withSignBits(const Operand& source, const Expr& bits, u64 signs) {
  const Expr magnitude = source.absolute ? bits.asUnsigned() & ~signs : bits.asUnsigned();
  return (source.negated ? magnitude ^ signs : magnitude).as(bits.type());
}

Expr readScalar(Context& context, Operand source, Type type) {
  static constexpr Choice<u32> kHalfSelectors[] = {
      {"H0", 0}, {"H1", 2}, {"H0_H0", 0}, {"H1_H1", 2}};
  const u32 bits = bitsOf(type);
  if (bits >= 32) return context.read(source, type);
  if (source.kind == OperandKind::Float) return context.constant(type, bitsIn(source, type));
  std::optional<u32> byte = takeSuffix(source, kHalfSelectors);
  if (!byte) byte = takeSuffix(source, kByteSelectors);
  const Expr word = context.read(isFloat(type) ? bare(source) : source, Type::U32);
  const Expr part = recipes::extractBits(word, word.like(byte.value_or(0) * 8), word.like(bits));
  return withSignBits(source, part, kHalfSign).as(type);
}

Expr readHalves(Context& context, Operand source, Type pair) {
  struct Swizzle {
    u32 bytes = 0x3210;  ///< As Permute takes them.
    u32 negates = 0;
  };
  static constexpr Choice<Swizzle> kSwizzles[] = {
      {"H1_H0", {}}, {"H0_H0", {0x1010}}, {"H1_H1", {0x3232}}, {"H0_NH1", {0x1032, kHalfSign}}};
  const Type element = semantics::elementOf(pair);
  if (source.kind == OperandKind::Float)
    return context.constant(pair, bitsIn(source, element) << 16 | bitsIn(context.next(), element));
  if (takeSuffix(source, "F32")) {
    const Expr half = context.read(source, Type::F32).convert(element, ir::Round::Zero);
    return recipes::packElements(half, half, 16).as(pair);
  }
  const Swizzle swizzle = takeSuffix(source, kSwizzles).value_or(Swizzle{});
  Expr bits = context.read(bare(source), Type::U32);
  if (swizzle.bytes != Swizzle{}.bytes) bits = bits.apply(ir::Op::Permute, {0, swizzle.bytes});
  return (withSignBits(source, bits, kPairSigns) ^ swizzle.negates).as(pair);
}

Type takePairType(Context& context) { return context.take("BF16_V2") ? Type::BF16x2 : Type::F16x2; }

}  // namespace margay::sass
