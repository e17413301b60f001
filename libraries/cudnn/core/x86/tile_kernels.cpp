// This file alone is compiled with fused multiply-adds, as BLAS is.
#include "libraries/cudnn/core/x86/tile_kernels.h"

#include "emulator/machine/x86/host_features.h"

namespace margay::libraries::cudnn {
namespace {

/// The tile's sums stay in registers.
template <class T, size_t kBytes, s64 kVectors>
[[gnu::always_inline]] inline void addProducts(const typename TileKernel<T>::Rows& rows,
                                               const s64* offsets, s64 depth, const T* panel,
                                               T* sums) {
  using Vector [[gnu::vector_size(kBytes), gnu::may_alias]] = T;
  const auto* factors = reinterpret_cast<const Vector*>(panel);
  Vector tile[kTileRows][kVectors] = {};
  for (s64 k = 0; k < depth; ++k, factors += kVectors) {
#pragma GCC unroll 8
    for (size_t row = 0; row < kTileRows; ++row) {
      const T element = rows[row][offsets[k]];
#pragma GCC unroll 8
      for (s64 at = 0; at < kVectors; ++at) tile[row][at] += factors[at] * element;
    }
  }
#pragma GCC unroll 8
  for (s64 row = 0; row < kTileRows; ++row) {
#pragma GCC unroll 8
    for (s64 at = 0; at < kVectors; ++at)
      reinterpret_cast<Vector*>(sums)[row * kVectors + at] += tile[row][at];
  }
}

template <class T, s64 kVectors>
struct Kernels {
  using Rows = typename TileKernel<T>::Rows;

  [[gnu::target("avx512f")]] static void avx512(const Rows& rows, const s64* offsets, s64 depth,
                                                const T* panel, T* sums) {
    addProducts<T, 64, kVectors>(rows, offsets, depth, panel, sums);
  }
  [[gnu::target("avx2,fma")]] static void avx2(const Rows& rows, const s64* offsets, s64 depth,
                                               const T* panel, T* sums) {
    addProducts<T, 32, kVectors>(rows, offsets, depth, panel, sums);
  }
  static void plain(const Rows& rows, const s64* offsets, s64 depth, const T* panel, T* sums) {
    addProducts<T, 16, kVectors>(rows, offsets, depth, panel, sums);
  }
};

}  // namespace

template <class T>
TileKernel<T> tileKernelFor(s64 columns) {
  constexpr s64 kLanes = 16 / sizeof(T);
  if (!machine::hostHasAvx2()) return {Kernels<T, 2>::plain, 2 * kLanes};
  if (columns <= 2 * kLanes) return {Kernels<T, 1>::avx2, 2 * kLanes};
  if (columns <= 4 * kLanes || !machine::hostHasAvx512()) return {Kernels<T, 2>::avx2, 4 * kLanes};
  if (columns <= 8 * kLanes) return {Kernels<T, 2>::avx512, 8 * kLanes};
  return {Kernels<T, 4>::avx512, 16 * kLanes};
}

template TileKernel<float> tileKernelFor(s64);
template TileKernel<double> tileKernelFor(s64);

}  // namespace margay::libraries::cudnn
