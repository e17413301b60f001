#include "emulator/recipes/approximate.h"

#include <numbers>

#include "emulator/ir/approximation.h"
#include "emulator/recipes/floats.h"
#include "emulator/semantics/float_format.h"

namespace margay::ir::recipes {
namespace {

using enum Approximation;

constexpr double kMinNormal = 0x1p-126;

/// What the special function unit gives, which is never a subnormal F32.
Expr unit(Approximation which, const Expr& a) {
  return a.apply(Op::Approximate, {}, {.aux = static_cast<u32>(which)});
}

Expr ofUpperWord(Approximation which, const Expr& a) {
  const Expr upper = unit(which, (a.asUnsigned() >> 32).to(Type::U32));
  return (upper.to(Type::U64) << 32).as(Type::F64);
}

/// `scale` for an operand that is subnormal, and else 1.
Expr ifSubnormal(const Expr& a, double scale) {
  return (abs(a) < kMinNormal).select(a.like(scale), 1.0);
}

/// One step of Halley's method makes 20 bits into 53.
Expr refinedRsqrt(const Expr& a) {
  constexpr u64 kInvalid = 0xfff8'0000'0000'0000;
  const Expr tiny = abs(a) < 0x1p-1022, x = a * tiny.select(a.like(0x1p54), 1.0);
  const Expr guess = ofUpperWord(UpperRsqrt, x), error = fma(x, -(guess * guess), 1.0);
  const Expr root = fma(fma(error, 0.375, 0.5), guess * error, guess);
  const Expr ordinary = (a > 0.0) & (a < semantics::kF64.infinity());
  const Expr exceptional = (a < 0.0).select(a.like(kInvalid), guess);
  return ordinary.select(root * tiny.select(a.like(0x1p27), 1.0),
                         a.compare(Compare::Num, a).select(exceptional, a + a));
}

Expr exp2F32(const Expr& a, bool ftz) {
  if (ftz) return unit(Exp2, a);
  const Expr tiny = a < -126.0, power = unit(Exp2, a * tiny.select(a.like(0.5), 1.0));
  return power * tiny.select(power, 1.0);
}

}  // namespace

Expr approximateReciprocal(const Expr& a, bool ftz) {
  if (a.type() == Type::F64) return ofUpperWord(UpperReciprocal, a);
  if (ftz) return unit(Reciprocal, a);
  const Expr scale = (abs(a) > 1 / kMinNormal).select(a.like(0.25), ifSubnormal(a, 0x1p24));
  return unit(Reciprocal, a * scale) * scale;
}

Expr approximateRsqrt(const Expr& a, bool ftz) {
  if (a.type() == Type::F64) return ftz ? ofUpperWord(UpperRsqrt, a) : refinedRsqrt(a);
  return unit(ftz ? Rsqrt : UnflushedRsqrt, a);
}

Expr approximateSqrt(const Expr& a, bool ftz) { return unit(ftz ? Sqrt : UnflushedSqrt, a); }

Expr approximateLog2(const Expr& a, bool ftz) {
  if (ftz) return unit(Log2, a);
  return unit(Log2, a * ifSubnormal(a, 0x1p24)) - (abs(a) < kMinNormal).select(a.like(24.0), 0.0);
}

Expr turnsOf(const Expr& radians) {
  return radians.apply(Op::FMul, {std::numbers::inv_pi / 2}, {.round = Round::Zero});
}

Expr approximateSine(const Expr& turns) { return unit(Sine, turns); }
Expr approximateCosine(const Expr& turns) { return unit(Cosine, turns); }

Expr approximateExp2(const Expr& a, bool ftz) {
  if (a.type() == Type::F32) return exp2F32(a, ftz);
  // The GPU truncates its 16-bit results, but overflows to infinity.
  const semantics::FloatFormat format = semantics::formatOf(a.type());
  const Expr x = convertNumber(a, Type::F32);
  const Expr power = exp2F32(x, true).convert(a.type(), Round::Zero);
  return (x >= format.bias() + 1.0).select(a.like(format.infinity()), power);
}

Expr approximateTanh(const Expr& a) {
  if (a.type() == Type::F32) return unit(Tanh, a);
  return unit(Tanh, convertNumber(a, Type::F32)).convert(a.type(), Round::Zero);
}

QuotientFactors approximateQuotient(const Expr& a, const Expr& b, bool ftz, bool fullRange) {
  if (ftz && !fullRange) return {a, unit(Reciprocal, b)};
  // Both are scaled, so that the divisor and its reciprocal are normal.
  Expr scale = ftz ? b.like(1.0) : ifSubnormal(b, 0x1p24);
  if (fullRange) scale = (abs(b) > 1 / kMinNormal).select(b.like(0.25), scale);
  return {a * scale, unit(Reciprocal, b * scale)};
}

}  // namespace margay::ir::recipes
