// Vectors of eight lanes, for code that is chosen only where the host has AVX2.
#pragma once

#include <immintrin.h>

#include "emulator/base/scalars.h"

/// Marks every function that handles vectors. A lambda does not inherit it.
#define MARGAY_AVX2 [[gnu::target("avx2,fma,f16c,bmi2")]]

namespace margay::avx2 {

inline constexpr u32 kLanes = 8;

/// A comparison gives Ints that are all ones where it holds.
using Ints [[gnu::vector_size(32)]] = s32;
using Words [[gnu::vector_size(32)]] = u32;
using Floats [[gnu::vector_size(32)]] = float;

inline constexpr Ints kLaneNumbers{0, 1, 2, 3, 4, 5, 6, 7};

MARGAY_AVX2 inline Ints load(const void* from) {
  return Ints(_mm256_loadu_si256(static_cast<const __m256i*>(from)));
}
MARGAY_AVX2 inline void store(void* to, Ints x) {
  _mm256_storeu_si256(static_cast<__m256i*>(to), __m256i(x));
}

MARGAY_AVX2 inline Ints all(s32 x) { return Ints(_mm256_set1_epi32(x)); }
MARGAY_AVX2 inline Ints min(Ints a, Ints b) {
  return Ints(_mm256_min_epi32(__m256i(a), __m256i(b)));
}
MARGAY_AVX2 inline Ints max(Ints a, Ints b) {
  return Ints(_mm256_max_epi32(__m256i(a), __m256i(b)));
}
MARGAY_AVX2 inline Ints clamp(Ints x, s32 least, s32 most) {
  return min(max(x, all(least)), all(most));
}
/// Shifts zeros in. A count past 31 gives 0.
MARGAY_AVX2 inline Ints shiftDown(Ints x, Ints count) {
  return Ints(_mm256_srlv_epi32(__m256i(x), __m256i(count)));
}
MARGAY_AVX2 inline Ints shiftDown(Ints x, u32 count) { return Ints(Words(x) >> count); }
MARGAY_AVX2 inline Ints shiftUp(Ints x, u32 count) { return Ints(Words(x) << count); }
MARGAY_AVX2 inline Ints signExtend(Ints x, u32 bits) {
  return shiftUp(x, 32 - bits) >> (32 - bits);
}
/// `yes` where the top bit of `mask` is set.
MARGAY_AVX2 inline Ints select(Ints mask, Ints yes, Ints no) {
  return Ints(_mm256_blendv_ps(Floats(no), Floats(yes), Floats(mask)));
}

/// The top bit of each lane.
MARGAY_AVX2 inline u32 bitsOf(Ints mask) {
  return static_cast<u32>(_mm256_movemask_ps(Floats(mask)));
}

MARGAY_AVX2 inline Floats toFloats(Ints x) { return _mm256_cvtepi32_ps(__m256i(x)); }
MARGAY_AVX2 inline Ints truncated(Floats x) { return Ints(_mm256_cvttps_epi32(x)); }
MARGAY_AVX2 inline Ints floored(Floats x) { return truncated(_mm256_floor_ps(x)); }

/// Transposes the 4 × 4 matrix in the low halves of four vectors, and that in the high ones.
MARGAY_AVX2 inline void transposeHalves(const Floats* in, Ints* out) {
  const Floats low01 = _mm256_unpacklo_ps(in[0], in[1]), high01 = _mm256_unpackhi_ps(in[0], in[1]),
               low23 = _mm256_unpacklo_ps(in[2], in[3]), high23 = _mm256_unpackhi_ps(in[2], in[3]);
  out[0] = Ints(_mm256_shuffle_ps(low01, low23, 0x44));
  out[1] = Ints(_mm256_shuffle_ps(low01, low23, 0xee));
  out[2] = Ints(_mm256_shuffle_ps(high01, high23, 0x44));
  out[3] = Ints(_mm256_shuffle_ps(high01, high23, 0xee));
}

/// The lanes of a warp's row that hold `value`.
MARGAY_AVX2 inline LaneMask lanesHolding(const u32* row, u32 value) {
  LaneMask lanes = 0;
#pragma GCC unroll 4
  for (u32 first = 0; first < kWarpSize; first += kLanes)
    lanes |= bitsOf(Words(load(row + first)) == value) << first;
  return lanes;
}
MARGAY_AVX2 inline LaneMask lanesHolding(const u64* row, u64 value) {
  const __m256i wanted = _mm256_set1_epi64x(static_cast<s64>(value));
  LaneMask lanes = 0;
#pragma GCC unroll 8
  for (u32 first = 0; first < kWarpSize; first += kLanes / 2) {
    const __m256i same = _mm256_cmpeq_epi64(__m256i(load(row + first)), wanted);
    lanes |= static_cast<u32>(_mm256_movemask_pd(_mm256_castsi256_pd(same))) << first;
  }
  return lanes;
}

}  // namespace margay::avx2
