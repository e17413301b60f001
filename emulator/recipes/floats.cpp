#include "emulator/recipes/floats.h"

#include "emulator/recipes/bits.h"
#include "emulator/recipes/integer.h"
#include "emulator/semantics/float_format.h"

namespace margay::ir::recipes {
namespace {

using semantics::FloatFormat;
using semantics::formatOf;

Expr magnitudeBits(const Expr& a) { return a.asUnsigned() & lowBits(a.width() - 1); }

Expr floatToInteger(const Expr& a, Type to, Round round, u16 flags) {
  if (a.width() == 16) return floatToInteger(convertNumber(a, Type::F32), to, round, 0);
  if (bitsOf(to) >= 32) return a.convert(to, round, flags);
  // An F64's NaN becomes the top bit of the narrow type, which clamping would not give.
  if (a.type() == Type::F64) return a.convert(to, round, flags).asSigned().to(to);
  return saturate(a.convert(Type::S32, round, flags), bitsOf(to), isSigned(to)).to(to);
}

}  // namespace

Expr copySign(const Expr& sign, const Expr& magnitude) {
  const u64 signBit = formatOf(sign.type()).signBit();
  return ((sign.asUnsigned() & signBit) | magnitudeBits(magnitude)).as(magnitude.type());
}

Expr isOfClass(const Expr& a, FloatClass which) {
  const FloatFormat format = formatOf(a.type());
  const Expr bits = magnitudeBits(a);
  switch (which) {
    case FloatClass::Finite: return bits < format.infinity();
    case FloatClass::Infinite: return equal(bits, format.infinity());
    case FloatClass::Number: return bits <= format.infinity();
    case FloatClass::NotANumber: return bits > format.infinity();
    case FloatClass::Normal:
      return (bits - format.minNormal() < format.infinity() - format.minNormal()) | equal(bits, 0);
    case FloatClass::Subnormal: break;
  }
  return bits - 1 < format.minNormal() - 1;
}

Expr halfOf(const Expr& pair, u32 index) {
  return extractElement(pair.asUnsigned(), index, 16).as(semantics::elementOf(pair.type()));
}

Expr onSinglePairs(Builder& builder, Op op, const Mods& mods, std::span<const Operand> pairs) {
  Mods single = mods;
  single.type = Type::F32;
  const auto element = [&](u32 shift) {
    std::vector<Operand> sources;
    for (const Operand& pair : pairs)
      sources.push_back((Expr(builder, Type::U64, pair) >> shift).to(Type::U32).operand());
    const Operand result = builder.reg(RegClass::B32);
    builder.emit(op, single, {result}, std::move(sources));
    return result;
  };
  return {builder, Type::U64, builder.value(Op::Pack, Type::U64, {element(0), element(32)})};
}

Expr convertNumber(const Expr& a, Type to, Round round, u16 flags) {
  if (!isFloat(to)) return floatToInteger(a, to, round, flags);
  if (a.type() == Type::BF16 && to == Type::F32 && flags == 0) return (a.asUnsigned() << 16).as(to);
  return a.promoted().convert(to, round, flags);
}

Expr roundToTf32Away(const Expr& a, bool satFinite) {
  constexpr u32 kUnit = 1U << semantics::kTF32Shift;
  const Expr bits = a.asUnsigned();
  const Expr rounded = isOfClass(a, FloatClass::Finite).select(bits + kUnit / 2, bits) & -kUnit;
  if (!satFinite) return rounded.as(Type::TF32);
  const Expr finite = isOfClass(rounded.as(Type::F32), FloatClass::Finite);
  return finite.select(rounded, rounded - kUnit).as(Type::TF32);
}

}  // namespace margay::ir::recipes
