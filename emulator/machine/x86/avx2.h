// Vectors of eight lanes, for code that is chosen only where the host has AVX2.
#pragma once

// GCC 12 takes the undefined vectors in its own intrinsics for mistakes.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop

#include <cstring>

#include "emulator/base/scalars.h"

/// Marks every function that handles vectors. A lambda does not inherit it.
#define MARGAY_AVX2 [[gnu::target("avx2,fma,f16c,bmi2")]]

namespace margay::avx2 {

inline constexpr u32 kLanes = 8;

/// A comparison gives Ints that are all ones where it holds.
using Ints [[gnu::vector_size(32)]] = s32;
using Words [[gnu::vector_size(32)]] = u32;
using Floats [[gnu::vector_size(32)]] = float;
using Doubles [[gnu::vector_size(32)]] = double;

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

MARGAY_AVX2 inline bool isZero(Ints x) { return _mm256_testz_si256(__m256i(x), __m256i(x)) != 0; }

MARGAY_AVX2 inline Floats toFloats(Ints x) { return _mm256_cvtepi32_ps(__m256i(x)); }
/// Rounds toward zero.
MARGAY_AVX2 inline Floats cutToFloats(Ints x) {
  const auto magnitudes = Ints(_mm256_abs_epi32(__m256i(x)));
  // Without the first bit that does not fit, the conversion rounds down.
  return Floats(Ints(toFloats(magnitudes & ~shiftDown(magnitudes, 24))) | (x & INT32_MIN));
}
MARGAY_AVX2 inline Ints truncated(Floats x) { return Ints(_mm256_cvttps_epi32(x)); }
MARGAY_AVX2 inline Ints floored(Floats x) { return truncated(_mm256_floor_ps(x)); }
MARGAY_AVX2 inline Floats wholePart(Floats x) { return _mm256_round_ps(x, _MM_FROUND_TO_ZERO); }

// ---- Doubles, of which the first vector has the first two lanes of each quad ----

MARGAY_AVX2 inline void joinWords(Ints low, Ints high, Doubles* both) {
  both[0] = Doubles(_mm256_unpacklo_epi32(__m256i(low), __m256i(high)));
  both[1] = Doubles(_mm256_unpackhi_epi32(__m256i(low), __m256i(high)));
}
MARGAY_AVX2 inline Floats toFloats(Doubles first, Doubles second) {
  const Floats mixed = _mm256_set_m128(_mm256_cvtpd_ps(second), _mm256_cvtpd_ps(first));
  return Floats(_mm256_permute4x64_pd(__m256d(mixed), 0xd8));
}
MARGAY_AVX2 inline Doubles floor(Doubles x) { return _mm256_floor_pd(x); }

// ---- Halves and bytes of lanes ----

MARGAY_AVX2 inline Ints loadBytes(const void* from) {
  return Ints(_mm256_cvtepu8_epi32(_mm_loadl_epi64(static_cast<const __m128i*>(from))));
}
MARGAY_AVX2 inline Ints loadHalves(const void* from) {
  return Ints(_mm256_cvtepu16_epi32(_mm_loadu_si128(static_cast<const __m128i*>(from))));
}

/// The low half of each lane of `low`, and the high half of each of `high`.
MARGAY_AVX2 inline Ints joinHalves(Ints low, Ints high) {
  return Ints(_mm256_blend_epi16(__m256i(low), __m256i(high), 0xaa));
}
/// The sum of the products of signed halves.
MARGAY_AVX2 inline Ints dotHalves(Ints a, Ints b) {
  return Ints(_mm256_madd_epi16(__m256i(a), __m256i(b)));
}
/// By how much each unsigned byte of `a` passes that of `b`, or 0.
MARGAY_AVX2 inline Ints excessOfBytes(Ints a, Ints b) {
  return Ints(_mm256_subs_epu8(__m256i(a), __m256i(b)));
}

/// The F16s in the low halves, and those in the high ones.
MARGAY_AVX2 inline void unpackF16(Ints pairs, Floats* both) {
  const __m256i order = _mm256_broadcastsi128_si256(
      _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
  const __m256i sorted = _mm256_permute4x64_epi64(_mm256_shuffle_epi8(__m256i(pairs), order), 0xd8);
  both[0] = _mm256_cvtph_ps(_mm256_castsi256_si128(sorted));
  both[1] = _mm256_cvtph_ps(_mm256_extracti128_si256(sorted, 1));
}
/// Rounds to nearest.
MARGAY_AVX2 inline Ints packF16(Floats low, Floats high) {
  return Ints(_mm256_cvtepu16_epi32(_mm256_cvtps_ph(low, 0))) |
         shiftUp(Ints(_mm256_cvtepu16_epi32(_mm256_cvtps_ph(high, 0))), 16);
}

// ---- Quads of lanes ----

MARGAY_AVX2 inline Ints repeatQuad(const void* quad) {
  return Ints(_mm256_broadcastsi128_si256(_mm_loadu_si128(static_cast<const __m128i*>(quad))));
}

/// Each quad from its own offset.
MARGAY_AVX2 inline Ints loadQuads(const std::byte* base, const u32* offsets) {
  const auto quad = [&](u32 i) { return reinterpret_cast<const __m128i*>(base + offsets[i]); };
  return Ints(_mm256_loadu2_m128i(quad(1), quad(0)));
}

/// Lane i takes the value of lane i ^ `kFlip`.
template <u32 kFlip>
MARGAY_AVX2 Ints flipInQuads(Ints x) {
  return Ints(_mm256_shuffle_epi32(__m256i(x), 0xe4 ^ kFlip * 0x55));
}

/// Transposes the 4 × 4 matrix in the low halves of four vectors, and that in the high ones.
MARGAY_AVX2 inline void transposeHalves(const Floats* in, Ints* out) {
  const Floats low01 = _mm256_unpacklo_ps(in[0], in[1]), high01 = _mm256_unpackhi_ps(in[0], in[1]),
               low23 = _mm256_unpacklo_ps(in[2], in[3]), high23 = _mm256_unpackhi_ps(in[2], in[3]);
  out[0] = Ints(_mm256_shuffle_ps(low01, low23, 0x44));
  out[1] = Ints(_mm256_shuffle_ps(low01, low23, 0xee));
  out[2] = Ints(_mm256_shuffle_ps(high01, high23, 0x44));
  out[3] = Ints(_mm256_shuffle_ps(high01, high23, 0xee));
}

/// Takes the even quads of a warp's row as one 4 × 4 matrix, and the odd ones as another. Quad
/// 2d + m of the result has the elements (i, i ^ d) of matrix m.
MARGAY_AVX2 inline void loadDiagonals(const u32* row, Ints* diagonals) {
  const Floats flipped[] = {Floats(load(row)), Floats(flipInQuads<1>(load(row + kLanes))),
                            Floats(flipInQuads<2>(load(row + 2 * kLanes))),
                            Floats(flipInQuads<3>(load(row + 3 * kLanes)))};
  transposeHalves(flipped, diagonals);
}

/// Transposes the 8 × 8 matrix of 16-bit elements that fills a warp's row.
MARGAY_AVX2 inline void transposeTile(Ints* tile) {
  const auto at = [tile](u32 i) { return reinterpret_cast<const __m256i*>(tile + i); };
  const __m256i low01 = _mm256_unpacklo_epi16(*at(0), *at(1)),
                high01 = _mm256_unpackhi_epi16(*at(0), *at(1)),
                low23 = _mm256_unpacklo_epi16(*at(2), *at(3)),
                high23 = _mm256_unpackhi_epi16(*at(2), *at(3));
  // Each has two columns, with their even rows in its low half and their odd rows in the other.
  const __m256i columns[] = {
      _mm256_unpacklo_epi32(low01, low23), _mm256_unpackhi_epi32(low01, low23),
      _mm256_unpacklo_epi32(high01, high23), _mm256_unpackhi_epi32(high01, high23)};
  const __m256i order = _mm256_broadcastsi128_si256(
      _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15));
  for (u32 i = 0; i < 4; ++i)
    tile[i] = Ints(_mm256_shuffle_epi8(_mm256_permute4x64_epi64(columns[i], 0xd8), order));
}

// ---- Gathers: single loads beat the instruction on AMD's cores, and on Intel's patched ones ----

template <class T>
T valueAt(const std::byte* base, u32 offset) {
  T value;
  std::memcpy(&value, base + offset, sizeof value);
  return value;
}

MARGAY_AVX2 inline Ints gatherWords(const std::byte* base, const u32* offsets) {
  const auto word = [=](u32 lane) { return valueAt<s32>(base, offsets[lane]); };
  return Ints{word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7)};
}

/// The two words of each of lanes 0, 1, 4 and 5.
MARGAY_AVX2 inline Floats fourPairs(const std::byte* base, const u32* offsets) {
  const auto pair = [=](u32 lane) { return valueAt<double>(base, offsets[lane]); };
  return Floats(Doubles{pair(0), pair(1), pair(4), pair(5)});
}

/// Word i of every lane goes to `words[i]`.
MARGAY_AVX2 inline void gatherPairs(const std::byte* base, const u32* offsets, Ints* words) {
  const Floats left = fourPairs(base, offsets), right = fourPairs(base, offsets + 2);
  words[0] = Ints(_mm256_shuffle_ps(left, right, 0x88));
  words[1] = Ints(_mm256_shuffle_ps(left, right, 0xdd));
}

MARGAY_AVX2 inline void gatherQuads(const std::byte* base, const u32* offsets, Ints* words) {
  Floats quads[4];
#pragma GCC unroll 4
  for (u32 i = 0; i < 4; ++i) {
    const u32 both[] = {offsets[i], offsets[i + 4]};
    quads[i] = Floats(loadQuads(base, both));
  }
  transposeHalves(quads, words);
}

// ---- Whole rows ----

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
