// The GPU's floating-point formats, and the one rounder that produces them all. It is integer
// arithmetic throughout, so the host's rounding mode and flush settings do not matter.
#pragma once

#include <algorithm>
#include <bit>

#include "emulator/ir/op.h"

namespace margay::semantics {

/// A sign, an exponent and a fraction, in the low bits of a word.
struct FloatFormat {
  u32 exponentBits = 0;
  u32 fractionBits = 0;
  bool hasInfinity = true;  ///< Without it the top exponent is finite, but for one NaN a sign.

  constexpr u32 width() const { return 1 + exponentBits + fractionBits; }
  constexpr s32 bias() const { return (1 << (exponentBits - 1)) - 1; }
  constexpr u64 signBit() const { return u64{1} << (width() - 1); }
  constexpr u64 quietBit() const { return u64{1} << (fractionBits - 1); }
  constexpr u64 minNormal() const { return u64{1} << fractionBits; }
  constexpr u64 one() const { return static_cast<u64>(bias()) << fractionBits; }
  /// The NaN that the GPU makes in every format but F64.
  constexpr u64 canonicalNan() const { return signBit() - 1; }
  /// What overflow gives: NaN, in a format that has no infinity.
  constexpr u64 infinity() const {
    return hasInfinity ? lowBits(exponentBits) << fractionBits : canonicalNan();
  }
  constexpr u64 maxFinite() const { return infinity() - 1; }

  constexpr u64 sign(bool negative) const { return negative ? signBit() : 0; }
  constexpr u64 magnitude(u64 x) const { return x & (signBit() - 1); }
  constexpr bool isNegative(u64 x) const { return (x & signBit()) != 0; }
  constexpr bool isZero(u64 x) const { return magnitude(x) == 0; }
  constexpr bool isFinite(u64 x) const { return magnitude(x) <= maxFinite(); }
  constexpr bool isInfinite(u64 x) const { return hasInfinity && magnitude(x) == infinity(); }
  constexpr bool isNan(u64 x) const { return !isFinite(x) && !isInfinite(x); }
  /// `x`, or a zero of its sign if it is subnormal.
  constexpr u64 flushed(u64 x) const { return magnitude(x) < minNormal() ? x & signBit() : x; }
};

// These three have no NaN either, which only their fields and `unpack` allow for.
inline constexpr FloatFormat kE2M1{2, 1, false};
inline constexpr FloatFormat kE2M3{2, 3, false};
inline constexpr FloatFormat kE3M2{3, 2, false};

inline constexpr FloatFormat kE4M3{4, 3, false};
inline constexpr FloatFormat kE5M2{5, 2};
inline constexpr FloatFormat kF16{5, 10};
inline constexpr FloatFormat kBF16{8, 7};
inline constexpr FloatFormat kTF32{8, 10};
inline constexpr FloatFormat kF32{8, 23};
inline constexpr FloatFormat kF64{11, 52};

/// A register holds a TF32 in its top bits, as the F32 of the same value.
inline constexpr u32 kTF32Shift = kF32.width() - kTF32.width();

/// The type of each half of a packed pair; any other type is its own element.
constexpr ir::Type elementOf(ir::Type type) {
  if (type == ir::Type::F16x2) return ir::Type::F16;
  return type == ir::Type::BF16x2 ? ir::Type::BF16 : type;
}

constexpr bool isPair(ir::Type type) { return elementOf(type) != type; }

/// The format of a float type's elements.
constexpr FloatFormat formatOf(ir::Type type) {
  switch (elementOf(type)) {
    case ir::Type::E4M3: return kE4M3;
    case ir::Type::E5M2: return kE5M2;
    case ir::Type::F16: return kF16;
    case ir::Type::BF16: return kBF16;
    case ir::Type::TF32: return kTF32;
    case ir::Type::F64: return kF64;
    default: return kF32;
  }
}

/// The number ±significand × 2^exponent. An inexact one has its lowest bit set, and at least two
/// more bits than the format that it will be rounded to.
struct Unpacked {
  bool negative = false;
  s32 exponent = 0;
  u64 significand = 0;
};

/// `x` is finite.
constexpr Unpacked unpack(FloatFormat format, u64 x) {
  const auto field = static_cast<s32>(format.magnitude(x) >> format.fractionBits);
  return {format.isNegative(x),
          std::max(field, 1) - format.bias() - static_cast<s32>(format.fractionBits),
          (x & (format.minNormal() - 1)) | (field != 0 ? format.minNormal() : 0)};
}

/// Whether a directed mode moves an inexact number of this sign away from zero.
constexpr bool roundsOutward(ir::Round mode, bool negative) {
  return mode == (negative ? ir::Round::Down : ir::Round::Up);
}

/// The magnitude of `x` in whole units of 2^`unit`, which the caller knows to fit 64 bits.
constexpr u64 roundToUnits(const Unpacked& x, s32 unit, ir::Round mode) {
  const s32 dropped = unit - x.exponent;
  if (dropped <= 0) return x.significand << -dropped;
  constexpr u64 kHalf = u64{1} << 63;
  const u64 kept = dropped < 64 ? x.significand >> dropped : 0;
  const u64 rest = dropped <= 64 ? x.significand << (64 - dropped) : u64{x.significand != 0};
  if (mode == ir::Round::Nearest) return kept + u64{rest > kHalf - (kept & 1)};
  if (mode == ir::Round::NearestAway) return kept + u64{rest >= kHalf};
  return kept + u64{rest != 0 && roundsOutward(mode, x.negative)};
}

/// How to round. A result is flushed if, rounded to full precision as though exponents had no lower
/// limit, it is under the least normal number. That is also the rule of x86's MXCSR.FTZ.
struct Rounding {
  ir::Round mode = ir::Round::Nearest;
  bool flush = false;
};

constexpr u64 pack(FloatFormat format, const Unpacked& x, Rounding rounding = {}) {
  const u64 sign = format.sign(x.negative);
  if (x.significand == 0) return sign;
  const s32 top = x.exponent + 63 - std::countl_zero(x.significand), least = 1 - format.bias();
  const s32 exponent = rounding.flush ? top : std::max(top, least);
  const u64 units =
      roundToUnits(x, exponent - static_cast<s32>(format.fractionBits), rounding.mode);
  if (exponent < least) {
    const bool reachesNormal = exponent == least - 1 && units == 2 * format.minNormal();
    return sign | (reachesNormal ? format.minNormal() : 0);
  }
  // The leading bit of `units` adds one to the exponent field, or two if rounding carried.
  const u64 field = std::min(static_cast<u64>(exponent - least), lowBits(format.exponentBits));
  const u64 magnitude = (field << format.fractionBits) + units;
  if (magnitude <= format.maxFinite()) return sign | magnitude;
  const bool nearest =
      rounding.mode == ir::Round::Nearest || rounding.mode == ir::Round::NearestAway;
  const bool overflows = nearest || roundsOutward(rounding.mode, x.negative);
  return sign | (overflows ? format.infinity() : format.maxFinite());
}

/// `x` in another format. A NaN becomes the canonical one.
constexpr u64 reformat(FloatFormat to, FloatFormat from, u64 x, Rounding rounding = {}) {
  if (from.isFinite(x)) return pack(to, unpack(from, x), rounding);
  return from.isNan(x) ? to.canonicalNan() : to.sign(from.isNegative(x)) | to.infinity();
}

/// Exact, for a format no wider than F32.
constexpr float toFloat(FloatFormat from, u64 x) {
  return std::bit_cast<float>(static_cast<u32>(reformat(kF32, from, x)));
}

constexpr u64 fromFloat(FloatFormat to, float x, Rounding rounding = {}) {
  return reformat(to, kF32, std::bit_cast<u32>(x), rounding);
}

/// Exact.
constexpr double toDouble(FloatFormat from, u64 x) {
  return std::bit_cast<double>(reformat(kF64, from, x));
}

constexpr u64 fromDouble(FloatFormat to, double x, Rounding rounding = {}) {
  return reformat(to, kF64, std::bit_cast<u64>(x), rounding);
}

}  // namespace margay::semantics
