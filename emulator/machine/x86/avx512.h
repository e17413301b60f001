// Vectors of sixteen lanes, for code that is chosen only where the host has AVX-512. The names are
// those of avx2.h.
#pragma once

#include "emulator/machine/x86/avx2.h"

#define MARGAY_AVX512 [[gnu::target("avx2,fma,f16c,bmi2,avx512f,avx512bw,avx512dq,avx512vl")]]

namespace margay::avx512 {

inline constexpr u32 kLanes = 16;

using Ints [[gnu::vector_size(64)]] = s32;
using Words [[gnu::vector_size(64)]] = u32;
using Floats [[gnu::vector_size(64)]] = float;
using Doubles [[gnu::vector_size(64)]] = double;

inline constexpr Ints kLaneNumbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

MARGAY_AVX512 inline Ints load(const void* from) { return Ints(_mm512_loadu_si512(from)); }
MARGAY_AVX512 inline void store(void* to, Ints x) { _mm512_storeu_si512(to, __m512i(x)); }

MARGAY_AVX512 inline Ints join(avx2::Ints low, avx2::Ints high) {
  return Ints(_mm512_inserti64x4(_mm512_castsi256_si512(__m256i(low)), __m256i(high), 1));
}

MARGAY_AVX512 inline Ints all(s32 x) { return Ints(_mm512_set1_epi32(x)); }
MARGAY_AVX512 inline Ints min(Ints a, Ints b) {
  return Ints(_mm512_min_epi32(__m512i(a), __m512i(b)));
}
MARGAY_AVX512 inline Ints max(Ints a, Ints b) {
  return Ints(_mm512_max_epi32(__m512i(a), __m512i(b)));
}
MARGAY_AVX512 inline Ints clamp(Ints x, s32 least, s32 most) {
  return min(max(x, all(least)), all(most));
}
MARGAY_AVX512 inline Ints shiftDown(Ints x, Ints count) {
  return Ints(_mm512_srlv_epi32(__m512i(x), __m512i(count)));
}
MARGAY_AVX512 inline Ints shiftDown(Ints x, u32 count) { return Ints(Words(x) >> count); }
MARGAY_AVX512 inline Ints shiftUp(Ints x, u32 count) { return Ints(Words(x) << count); }
MARGAY_AVX512 inline Ints signExtend(Ints x, u32 bits) {
  return shiftUp(x, 32 - bits) >> (32 - bits);
}

MARGAY_AVX512 inline u32 bitsOf(Ints mask) { return _mm512_movepi32_mask(__m512i(mask)); }
MARGAY_AVX512 inline Ints select(Ints mask, Ints yes, Ints no) { return mask < 0 ? yes : no; }
MARGAY_AVX512 inline bool isZero(Ints x) {
  return _mm512_test_epi32_mask(__m512i(x), __m512i(x)) == 0;
}

MARGAY_AVX512 inline Floats toFloats(Ints x) { return _mm512_cvtepi32_ps(__m512i(x)); }
MARGAY_AVX512 inline Floats cutToFloats(Ints x) {
  return _mm512_cvt_roundepi32_ps(__m512i(x), _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}
MARGAY_AVX512 inline Ints truncated(Floats x) { return Ints(_mm512_cvttps_epi32(x)); }
MARGAY_AVX512 inline Ints floored(Floats x) {
  return Ints(_mm512_cvt_roundps_epi32(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC));
}
MARGAY_AVX512 inline Floats wholePart(Floats x) {
  return _mm512_roundscale_ps(x, _MM_FROUND_TO_ZERO);
}

// ---- Doubles ----

MARGAY_AVX512 inline void joinWords(Ints low, Ints high, Doubles* both) {
  both[0] = Doubles(_mm512_unpacklo_epi32(__m512i(low), __m512i(high)));
  both[1] = Doubles(_mm512_unpackhi_epi32(__m512i(low), __m512i(high)));
}
MARGAY_AVX512 inline Floats toFloats(Doubles first, Doubles second) {
  const Ints mixed = join(avx2::Ints(_mm512_cvtpd_ps(first)), avx2::Ints(_mm512_cvtpd_ps(second)));
  return Floats(
      _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), __m512i(mixed)));
}
MARGAY_AVX512 inline Doubles floor(Doubles x) { return _mm512_floor_pd(x); }

// ---- Halves and bytes of lanes ----

MARGAY_AVX512 inline Ints loadBytes(const void* from) {
  return Ints(_mm512_cvtepu8_epi32(_mm_loadu_si128(static_cast<const __m128i*>(from))));
}
MARGAY_AVX512 inline Ints loadHalves(const void* from) {
  return Ints(_mm512_cvtepu16_epi32(__m256i(avx2::load(from))));
}

MARGAY_AVX512 inline Ints joinHalves(Ints low, Ints high) {
  return Ints(_mm512_mask_blend_epi16(0xaaaa'aaaa, __m512i(low), __m512i(high)));
}
MARGAY_AVX512 inline Ints dotHalves(Ints a, Ints b) {
  return Ints(_mm512_madd_epi16(__m512i(a), __m512i(b)));
}
MARGAY_AVX512 inline Ints excessOfBytes(Ints a, Ints b) {
  return Ints(_mm512_subs_epu8(__m512i(a), __m512i(b)));
}

MARGAY_AVX512 inline void unpackF16(Ints pairs, Floats* both) {
  both[0] = _mm512_cvtph_ps(_mm512_cvtepi32_epi16(__m512i(pairs)));
  both[1] = _mm512_cvtph_ps(_mm512_cvtepi32_epi16(__m512i(shiftDown(pairs, 16))));
}
MARGAY_AVX512 inline Ints packF16(Floats low, Floats high) {
  return Ints(_mm512_cvtepu16_epi32(_mm512_cvtps_ph(low, 0))) |
         shiftUp(Ints(_mm512_cvtepu16_epi32(_mm512_cvtps_ph(high, 0))), 16);
}

// ---- Quads of lanes ----

MARGAY_AVX512 inline Ints repeatQuad(const void* quad) {
  return Ints(_mm512_broadcast_i32x4(_mm_loadu_si128(static_cast<const __m128i*>(quad))));
}

MARGAY_AVX512 inline Ints loadQuads(const std::byte* base, const u32* offsets) {
  return join(avx2::loadQuads(base, offsets), avx2::loadQuads(base, offsets + 2));
}

template <u32 kFlip>
MARGAY_AVX512 Ints flipInQuads(Ints x) {
  return Ints(_mm512_shuffle_epi32(__m512i(x), _MM_PERM_ENUM(0xe4 ^ kFlip * 0x55)));
}

MARGAY_AVX512 inline void loadDiagonals(const u32* row, Ints* diagonals) {
  const auto first = __m512i(load(row)), second = __m512i(load(row + kLanes));
  for (s32 i = 0; i < 2; ++i) {
    const Ints place = kLaneNumbers & 3, diagonal = (kLaneNumbers >> 3) + 2 * i;
    const Ints sources = place * 8 + (kLaneNumbers & 4) + (place ^ diagonal);
    diagonals[i] = Ints(_mm512_permutex2var_epi32(first, __m512i(sources), second));
  }
}

MARGAY_AVX512 inline void transposeTile(Ints* tile) {
  const auto upper = __m512i(tile[0]), lower = __m512i(tile[1]);
  for (s32 i = 0; i < 2; ++i) {
    const Ints even = (kLaneNumbers & 3) * 16 + (kLaneNumbers >> 2) + 4 * i;
    tile[i] = Ints(_mm512_permutex2var_epi16(upper, __m512i(even | (even + 8) << 16), lower));
  }
}

// ---- Gathers ----

MARGAY_AVX512 inline Ints gatherWords(const std::byte* base, const u32* offsets) {
  return join(avx2::gatherWords(base, offsets), avx2::gatherWords(base, offsets + 8));
}

MARGAY_AVX512 inline void gatherPairs(const std::byte* base, const u32* offsets, Ints* words) {
  Floats pairs[2];
#pragma GCC unroll 2
  for (u32 i = 0; i < 2; ++i) {
    pairs[i] = Floats(join(avx2::Ints(avx2::fourPairs(base, offsets + 2 * i)),
                           avx2::Ints(avx2::fourPairs(base, offsets + 2 * i + 8))));
  }
  words[0] = Ints(_mm512_shuffle_ps(pairs[0], pairs[1], 0x88));
  words[1] = Ints(_mm512_shuffle_ps(pairs[0], pairs[1], 0xdd));
}

MARGAY_AVX512 inline void gatherQuads(const std::byte* base, const u32* offsets, Ints* words) {
  avx2::Ints low[4], high[4];
  avx2::gatherQuads(base, offsets, low);
  avx2::gatherQuads(base, offsets + 8, high);
#pragma GCC unroll 4
  for (u32 i = 0; i < 4; ++i) words[i] = join(low[i], high[i]);
}

}  // namespace margay::avx512
