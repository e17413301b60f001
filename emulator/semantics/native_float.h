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
