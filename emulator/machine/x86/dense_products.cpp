// Products of bytes and of doubles, which the host's own multiply-adds compute.
#include "emulator/machine/x86/dense_products.h"

namespace margay::machine::dense {
namespace {

using avx2::Ints;
using ir::kMmaTile;
using ir::kQuad;

/// The even bytes of each word, or the odd ones, in 16 bits each.
MARGAY_AVX2 Ints widenBytes(Ints words, u32 odd, bool isSigned) {
  const __m256i high = odd != 0 ? __m256i(words) : _mm256_slli_epi16(__m256i(words), 8);
  return Ints(isSigned ? _mm256_srai_epi16(high, 8) : _mm256_srli_epi16(high, 8));
}

MARGAY_AVX2 Ints addSums(Ints a, Ints b, bool saturates) {
  const auto sum = Ints(avx2::Words(a) + avx2::Words(b));
  return saturates ? avx2::select((sum ^ a) & (sum ^ b), (a >> 31) ^ INT32_MAX, sum) : sum;
}

/// A has `kHalves` × `kTiles` registers.
template <u32 kHalves, u32 kTiles>
[[gnu::flatten]] MARGAY_AVX2 bool multiplyBytes(const WarpOp& op) {
  constexpr u32 kRows = kHalves * kMmaTile, kFirstB = 1 + kHalves * kTiles, kSteps = 2 * kTiles;
  const auto form = ir::MmaForm::of(op.mods());
  alignas(32) s32 a[kSteps][kRows][kQuad];
  Ints b[kSteps][kQuad], sums[kRows];
  for (u32 tile = 0; tile < kTiles; ++tile) {
    Ints words[kQuad];
    readWordsOfB(op.srcRow<u32>(kFirstB + tile), words);
    for (u32 odd = 0; odd < 2; ++odd) {
      for (u32 i = 0; i < kQuad; ++i)
        b[2 * tile + odd][i] = widenBytes(words[i], odd, ir::isSigned(form.b));
      for (u32 row = 0; row < kRows; row += 2) {
        const u32* from = op.srcRow<u32>(1 + kHalves * tile + row / kMmaTile);
        avx2::store(a[2 * tile + odd][row], widenBytes(avx2::load(from + row % kMmaTile * kQuad),
                                                       odd, ir::isSigned(form.a)));
      }
    }
  }
  for (u32 row = 0; row < kRows; row += 2) readSums(op, kFirstB + kTiles, row, &sums[row]);
  for (u32 first = 0; first < kRows; first += 2) {
    for (u32 row = first; row < first + 2; ++row) {
      Ints dot{};
      for (u32 step = 0; step < kSteps; ++step) {
        for (u32 i = 0; i < kQuad; ++i)
          dot += Ints(_mm256_madd_epi16(__m256i(avx2::all(a[step][row][i])), __m256i(b[step][i])));
      }
      sums[row] = addSums(sums[row], dot, op.mods().has(ir::kSatFinite));
    }
    writeSums(op, first, &sums[first]);
  }
  return true;
}

/// From a register of B, row k of the even columns or of the odd ones.
MARGAY_AVX2 void readDoublesOfB(const double* columns, __m256d* rows) {
#pragma GCC unroll 8
  for (u32 k = 0; k < kQuad; k += 2) {
    constexpr u32 kNext = 2 * kQuad;
    const double* from = columns + k;
    const __m256d first = _mm256_loadu2_m128d(from + 2 * kNext, from),
                  second = _mm256_loadu2_m128d(from + 3 * kNext, from + kNext);
    rows[k] = _mm256_unpacklo_pd(first, second);
    rows[k + 1] = _mm256_unpackhi_pd(first, second);
  }
}

/// Here a row takes two vectors, each of which is a quad of a register of C. Which NaN a product
/// gives is left to mma.cpp.
template <u32 kHalves>
[[gnu::flatten]] MARGAY_AVX2 bool multiplyDoubles(const WarpOp& op) {
  const u32 tiles = ir::MmaForm::of(op.mods()).depth / kQuad, firstB = 1 + kHalves * tiles;
  __m256d sums[2 * kHalves][kMmaTile], nans{};
#pragma GCC unroll 8
  for (u32 reg = 0; reg < 2 * kHalves; ++reg) {
    const double* c = op.srcRow<double>(firstB + tiles + reg);
    __m256d rows[kMmaTile];
#pragma GCC unroll 8
    for (u32 row = 0; row < kMmaTile; ++row) rows[row] = _mm256_loadu_pd(c + row * kQuad);
    for (u32 tile = 0; tile < tiles; ++tile) {
      const double* a = op.srcRow<double>(1 + kHalves * tile + reg / 2);
      __m256d b[kQuad];
      readDoublesOfB(op.srcRow<double>(firstB + tile) + reg % 2 * kQuad, b);
#pragma GCC unroll 8
      for (u32 k = 0; k < kQuad; ++k) {
#pragma GCC unroll 8
        for (u32 row = 0; row < kMmaTile; ++row)
          rows[row] = _mm256_fmadd_pd(_mm256_set1_pd(a[row * kQuad + k]), b[k], rows[row]);
      }
    }
#pragma GCC unroll 8
    for (u32 row = 0; row < kMmaTile; ++row) sums[reg][row] = rows[row];
#pragma GCC unroll 8
    for (u32 row = 0; row < kMmaTile; row += 2)
      nans = _mm256_or_pd(nans, _mm256_cmp_pd(rows[row], rows[row + 1], _CMP_UNORD_Q));
  }
  if (_mm256_movemask_pd(nans) != 0) return false;
#pragma GCC unroll 8
  for (u32 reg = 0; reg < 2 * kHalves; ++reg) {
    double* d = op.dstRow<double>(reg);
#pragma GCC unroll 8
    for (u32 row = 0; row < kMmaTile; ++row) _mm256_storeu_pd(d + row * kQuad, sums[reg][row]);
  }
  return true;
}

}  // namespace

Product byteProduct(const ir::Mods& mods) {
  const auto form = ir::MmaForm::of(mods);
  if (form.rows == kMmaTile) return multiplyBytes<1, 1>;
  return form.bCount() == 1 ? multiplyBytes<2, 1> : multiplyBytes<2, 2>;
}

Product doubleProduct(const ir::Mods& mods) {
  if (mods.round != ir::Round::Nearest) return nullptr;
  return ir::MmaForm::of(mods).rows == kMmaTile ? multiplyDoubles<1> : multiplyDoubles<2>;
}

}  // namespace margay::machine::dense
