#include "emulator/recipes/approximate.h"

#include <numbers>
#include <span>

#include "emulator/recipes/floats.h"
#include "emulator/semantics/float_format.h"

namespace margay::ir::recipes {
namespace {

using semantics::kF32;
using semantics::kF64;

constexpr double kMinNormal = 0x1p-126;

// Minimax polynomials for the least relative error, constant term first.
/// 2^x on [0, 1].
constexpr float kExp2[] = {1.0F,           0.693147063F,   0.240229085F,   0.0554861836F,
                           0.00967377517F, 0.00124822895F, 0.000215659718F};
/// log2(1 + x) / x, for 1 + x within a factor of √2 of 1.
constexpr float kLog2[] = {1.44269502F,   -0.721347213F, 0.480908751F, -0.360715121F, 0.28797406F,
                           -0.238707423F, 0.214957029F,  -0.20868367F, 0.12960583F};
/// sin(2πx) / x in x², up to a quarter turn. As evaluated, the sine reaches 1 and never passes it.
constexpr float kSine[] = {6.28318548F, -41.3417015F, 81.6025925F, -76.5689774F, 39.5990372F};

Expr polynomial(const Expr& x, std::span<const float> coefficients) {
  Expr sum = x.like(coefficients.back());
  for (size_t i = coefficients.size() - 1; i-- > 0;) sum = fma(sum, x, coefficients[i]);
  return sum;
}

Mods flushing(bool ftz) { return {.flags = ftz ? kFtz : u16{0}}; }

Expr reciprocal(const Expr& a, bool ftz) { return a.like(1.0).apply(Op::FDiv, {a}, flushing(ftz)); }

/// An F64 without its low word, and zero if it is subnormal.
Expr upperWord(const Expr& a) {
  const Expr bits = a.asUnsigned();
  const Expr subnormal = equal(bits & kF64.infinity(), 0);
  return (bits & subnormal.select(bits.like(kF64.signBit()), ~lowBits(32))).as(Type::F64);
}

Expr upperWordResult(const Expr& x) {
  return x.compare(Compare::Num, x).select(upperWord(x), kF64.canonicalNan() & ~lowBits(32));
}

/// Unlike FMax and FMin, this keeps a NaN.
Expr clamp(const Expr& a, double low, double high) {
  const Expr raised = (a < low).select(a.like(low), a);
  return (raised > high).select(a.like(high), raised);
}

/// 2^(n - 127) for a whole F32 `n` from 1 to 254, given n + 2^23. 0 gives zero, and 255 infinity.
Expr powerOfTwo(const Expr& shifted) {
  return (shifted.asUnsigned() << kF32.fractionBits).as(Type::F32);
}

Expr exp2F32(const Expr& a, bool ftz) {
  constexpr double kBias = 0x1p23 + kF32.bias();
  const Expr x = clamp(a, ftz ? -127 : -151, 128);
  const Expr whole = x.apply(Op::FRound, {}, {.round = Round::Down});
  const Expr significand = polynomial(x - whole, kExp2);
  if (ftz) return significand * powerOfTwo(whole + kBias);
  const Expr tiny = x < -126.0;
  const Expr scaled = significand * powerOfTwo(whole + tiny.select(a.like(kBias + 32), kBias));
  return scaled * tiny.select(a.like(0x1p-32), 1.0);
}

Expr tanhF32(const Expr& a) {
  const Expr magnitude = abs(a);
  const Expr decay = exp2F32(magnitude * (-2 * std::numbers::log2e), true);
  const Expr quotient = (a.like(1.0) - decay) / copySign(a, decay + 1.0);
  // Near zero the subtraction cancels, and the operand itself is closer.
  return (magnitude < 0x1p-8).select(a, quotient);
}

Expr toTurns(const Expr& radians) {
  return radians.apply(Op::FMul, {std::numbers::inv_pi / 2}, flushing(true));
}

/// From -1/2 to 1/2. As on the GPU, an angle too large to have a fraction is 0.
Expr reduced(const Expr& turns) { return turns - turns.apply(Op::FRound); }

Expr sineOfTurns(const Expr& turns) { return polynomial(turns * turns, kSine) * turns; }

}  // namespace

Expr approximateReciprocal(const Expr& a, bool ftz) {
  if (a.type() == Type::F64) return upperWordResult(reciprocal(upperWord(a), false));
  return reciprocal(a, ftz);
}

Expr approximateRsqrt(const Expr& a, bool ftz) {
  if (a.type() == Type::F64 && ftz) return upperWordResult(approximateRsqrt(upperWord(a), false));
  return reciprocal(approximateSqrt(a, ftz), false);
}

Expr approximateSqrt(const Expr& a, bool ftz) { return a.apply(Op::FSqrt, {}, flushing(ftz)); }

Expr approximateLog2(const Expr& a, bool ftz) {
  constexpr u32 kSqrtHalf = 0x3f3504f3, kSubnormalShift = 24;
  const Expr x = ftz ? a : a * (a < kMinNormal).select(a.like(0x1p24), 1.0);
  const Expr bits = x.asSigned();
  Expr exponent = (bits - kSqrtHalf) >> kF32.fractionBits;
  const Expr offset = (bits - (exponent << kF32.fractionBits)).as(Type::F32) - 1.0;
  if (!ftz) exponent = exponent - (a < kMinNormal).select(bits.like(kSubnormalShift), 0);
  const Expr ordinary = fma(polynomial(offset, kLog2), offset, exponent.convert(Type::F32));

  const Expr belowNormal =
      (x > -kMinNormal).select(a.like(kF32.signBit() | kF32.infinity()), kF32.canonicalNan());
  return (x >= kMinNormal).select((bits < kF32.infinity()).select(ordinary, x), belowNormal);
}

Expr approximateSine(const Expr& a) { return approximateSineOfTurns(toTurns(a)); }
Expr approximateCosine(const Expr& a) { return approximateCosineOfTurns(toTurns(a)); }

Expr approximateSineOfTurns(const Expr& turns) {
  const Expr x = reduced(turns.apply(Op::FAbs, {}, flushing(true)));
  const Expr folded = (abs(x) > 0.25).select(copySign(x, x.like(0.5)) - x, x);
  return sineOfTurns((folded.asUnsigned() ^ (turns.asUnsigned() & kF32.signBit())).as(Type::F32));
}

Expr approximateCosineOfTurns(const Expr& turns) {
  return sineOfTurns(turns.like(0.25) - abs(reduced(turns)));
}

Expr approximateExp2(const Expr& a, bool ftz) {
  if (a.type() == Type::F32) return exp2F32(a, ftz);
  // The GPU truncates its 16-bit results, but overflows to infinity.
  const semantics::FloatFormat format = semantics::formatOf(a.type());
  const Expr x = convertNumber(a, Type::F32);
  const Expr power = exp2F32(x, true).convert(a.type(), Round::Zero);
  return (x >= format.bias() + 1.0).select(a.like(format.infinity()), power);
}

Expr approximateTanh(const Expr& a) {
  if (a.type() == Type::F32) return tanhF32(a);
  return tanhF32(convertNumber(a, Type::F32)).convert(a.type(), Round::Zero);
}

QuotientFactors approximateQuotient(const Expr& a, const Expr& b, bool ftz, bool fullRange) {
  if (ftz && !fullRange) return {a, reciprocal(b, true)};
  // Both are scaled, so that the divisor and its reciprocal are normal.
  const Expr magnitude = abs(b);
  Expr scale = b.like(1.0);
  if (!ftz) scale = (magnitude < kMinNormal).select(b.like(0x1p24), scale);
  if (fullRange) scale = (magnitude > 1 / kMinNormal).select(b.like(0.25), scale);
  return {a * scale, reciprocal(b * scale, true)};
}

}  // namespace margay::ir::recipes
