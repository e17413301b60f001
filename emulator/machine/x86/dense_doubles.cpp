// Products of doubles, which the host's own multiply-adds compute.
#include "emulator/ir/mma.h"
#include "emulator/machine/x86/avx2.h"
#include "emulator/machine/x86/dense_products.h"

namespace margay::machine::dense {
namespace {

using ir::kMmaTile;
using ir::kQuad;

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
[[gnu::flatten]] MARGAY_AVX2 void multiplyDoubles(const WarpOp& op) {
  if (op.mask() != kAllLanes) return multiplyAnything(op);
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
  if (_mm256_movemask_pd(nans) != 0) return multiplyAnything(op);
#pragma GCC unroll 8
  for (u32 reg = 0; reg < 2 * kHalves; ++reg) {
    double* d = op.dstRow<double>(reg);
#pragma GCC unroll 8
    for (u32 row = 0; row < kMmaTile; ++row) _mm256_storeu_pd(d + row * kQuad, sums[reg][row]);
  }
}

}  // namespace

Handler doubleProduct(const ir::Mods& mods) {
  if (mods.round != ir::Round::Nearest) return nullptr;
  return ir::MmaForm::of(mods).rows == kMmaTile ? multiplyDoubles<1> : multiplyDoubles<2>;
}

}  // namespace margay::machine::dense
