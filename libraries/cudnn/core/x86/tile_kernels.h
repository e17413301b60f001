// The innermost loop of a contraction, in the widest vectors that the host has.
#pragma once

#include <array>

#include "emulator/base/scalars.h"

namespace margay::libraries::cudnn {

inline constexpr s64 kTileRows = 6;
/// No kernel's row is longer.
inline constexpr s64 kWidestTileBytes = 256;

template <class T>
struct TileKernel {
  using Rows = std::array<const T*, kTileRows>;

  /// To each `sums[i * width + j]`, adds the sum over k of `rows[i][offsets[k]]` times
  /// `panel[k * width + j]`. The panel and the sums are aligned to 64 bytes.
  void (*run)(const Rows& rows, const s64* offsets, s64 depth, const T* panel, T* sums);
  s64 width;
};

/// The kernel that suits a result of so many columns.
template <class T>
TileKernel<T> tileKernelFor(s64 columns);

}  // namespace margay::libraries::cudnn
