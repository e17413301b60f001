// The float ops that the host's own arithmetic computes: F32 and F64, rounded to nearest, with no
// flags. They are inline and free of branches, so that a loop over lanes vectorises.
#pragma once

#include <bit>

#include "emulator/base/scalars.h"

namespace margay::semantics {

inline constexpr u32 kNanF32 = 0x7fffffff;
inline constexpr u64 kInvalidF64 = 0xfff8000000000000;
inline constexpr u64 kQuietBitF64 = u64{1} << 51;

/// Every NaN that f32 arithmetic makes has the same bits.
inline float canonical(float x) { return __builtin_isnan(x) ? std::bit_cast<float>(kNanF32) : x; }

inline float fadd(float a, float b) { return canonical(a + b); }
inline float fsub(float a, float b) { return canonical(a - b); }
inline float fmul(float a, float b) { return canonical(a * b); }
inline float fdiv(float a, float b) { return canonical(a / b); }
inline float ffma(float a, float b, float c) { return canonical(__builtin_fmaf(a, b, c)); }
inline float fsqrt(float a) { return canonical(__builtin_sqrtf(a)); }

/// A NaN loses to a number, and of two equal values the signs are joined, so that -0 is the less.
template <bool kLeast>
float fextremum(float a, float b) {
  const u32 x = std::bit_cast<u32>(a), y = std::bit_cast<u32>(b);
  const float better = (kLeast ? b < a : b > a) | __builtin_isnan(a) ? b : a;
  return canonical(a == b ? std::bit_cast<float>(kLeast ? x | y : x & y) : better);
}

/// Clamped to [0, 1], and NaN to 0.
inline float saturated(float a) { return a > 0 ? (a < 1 ? a : 1.0F) : 0.0F; }

/// Toward zero, to the nearer limit if out of range, and NaN to 0.
inline s32 truncated(float a) {
  const float inRange = a > -0x1p31F ? (a < 0x1p31F ? a : 0) : (a < 0 ? -0x1p31F : 0);
  return static_cast<s32>(inRange) | (a >= 0x1p31F ? INT32_MAX : 0);
}

/// What an f64 op gives when its IEEE result is `result`. A NaN operand comes through with its sign
/// and payload, made quiet; the first of those given wins. With none, a NaN result is kInvalidF64.
inline double propagate(double result, double first, double second, double third) {
  double nan = __builtin_isnan(third) ? third : std::bit_cast<double>(kInvalidF64);
  nan = __builtin_isnan(second) ? second : nan;
  nan = __builtin_isnan(first) ? first : nan;
  nan = std::bit_cast<double>(std::bit_cast<u64>(nan) | kQuietBitF64);
  return __builtin_isnan(result) ? nan : result;
}

// The second operand's NaN wins, then the addend's, and subtraction does not change its sign.
// Division is a subroutine on the GPU, and there the dividend's wins.
inline double fadd(double a, double b) { return propagate(a + b, b, a, a); }
inline double fsub(double a, double b) { return propagate(a - b, b, a, a); }
inline double fmul(double a, double b) { return propagate(a * b, b, a, a); }
inline double fdiv(double a, double b) { return propagate(a / b, a, b, b); }
inline double ffma(double a, double b, double c) {
  return propagate(__builtin_fma(a, b, c), b, c, a);
}
inline double fsqrt(double a) { return propagate(__builtin_sqrt(a), a, a, a); }

}  // namespace margay::semantics
