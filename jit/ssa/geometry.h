// How a warp of a block of known size divides into slices and rows.
#pragma once

#include <algorithm>

#include "emulator/base/scalars.h"

namespace margay::jit {

/// The lanes in one AVX2 vector of 32-bit values.
inline constexpr u32 kSliceLanes = 8;
inline constexpr u32 kMaxSlices = kWarpSize / kSliceLanes;

/// Generated code runs all the slices of a warp side by side. A row is the slices in which only
/// %tid.x varies: the whole warp, or in a narrow block a half or a quarter of it.
struct Geometry {
  explicit constexpr Geometry(Dim3 size)
      : block(size),
        slices(std::min(kMaxSlices,
                        static_cast<u32>((size.volume() + kSliceLanes - 1) / kSliceLanes))),
        regular(size.volume() == size.x || size.x % kSliceLanes == 0),
        rowPitch(size.volume() == size.x || !regular ? kWarpSize
                                                     : std::min(kWarpSize, size.x & -size.x)),
        rowLanes(std::min(rowPitch, lanes())),
        rows(lanes() / rowLanes) {}

  constexpr u32 lanes() const { return slices * kSliceLanes; }
  constexpr LaneMask allLanes() const { return static_cast<LaneMask>(lowBits(lanes())); }
  constexpr LaneMask lanesOfRow(u32 row) const {
    return static_cast<LaneMask>(lowBits(rowLanes) << row * rowLanes);
  }
  constexpr u32 rowOf(u32 slice) const { return slice * kSliceLanes / rowLanes; }
  constexpr u32 firstSliceOf(u32 row) const { return row * rowLanes / kSliceLanes; }
  /// The place in its row of a slice's first lane.
  constexpr u32 columnOf(u32 slice) const { return slice * kSliceLanes % rowLanes; }

  Dim3 block;
  u32 slices;
  bool regular;  ///< If not, rows of the block straddle slices, and thread ids follow no pattern.
  u32 rowPitch;  ///< A power of two that divides the first %tid.x and %laneid of every row.
  u32 rowLanes;
  u32 rows;
};

}  // namespace margay::jit
