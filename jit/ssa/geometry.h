// How a warp of a block of known size divides into slices and rows.
#pragma once

#include <algorithm>

#include "emulator/base/scalars.h"

namespace margay::jit {

/// The instruction set of generated code.
enum class Target : u8 {
  Avx2,    ///< 16 vectors of 8 words. A predicate is a vector too.
  Avx512,  ///< 32 vectors of 16 words, and mask registers.
};

/// The best that the host has.
Target hostTarget();

inline constexpr u32 kLeastSliceLanes = 8, kMostSliceLanes = 16;
inline constexpr u32 kMaxSlices = kWarpSize / kLeastSliceLanes;
inline constexpr u32 kWidestVector = kMostSliceLanes * sizeof(u32);

/// Generated code runs all the slices of a warp side by side, and a slice is the lanes in one
/// vector of words. A row is the slices in which only %tid.x varies: the whole warp, or in a narrow
/// block a half or a quarter of it. A block whose rows have only 8 lanes gets AVX2 code.
struct Geometry {
  constexpr Geometry(Dim3 size, Target best)
      : block(size),
        regular(size.volume() == size.x || size.x % kLeastSliceLanes == 0),
        rowPitch(size.volume() == size.x || !regular ? kWarpSize
                                                     : std::min(kWarpSize, size.x & -size.x)),
        target(std::min<u64>(rowPitch, size.volume()) > kLeastSliceLanes ? best : Target::Avx2),
        sliceLanes(target == Target::Avx512 ? kMostSliceLanes : kLeastSliceLanes),
        slices(alignUp(static_cast<u32>(std::min<u64>(size.volume(), kWarpSize)), sliceLanes) /
               sliceLanes),
        rowLanes(std::min(rowPitch, lanes())),
        rows(lanes() / rowLanes) {}

  constexpr u8 vectorBytes() const { return static_cast<u8>(sliceLanes * sizeof(u32)); }
  constexpr u32 lanes() const { return slices * sliceLanes; }
  constexpr LaneMask allLanes() const { return static_cast<LaneMask>(lowBits(lanes())); }
  constexpr LaneMask lanesOfRow(u32 row) const {
    return static_cast<LaneMask>(lowBits(rowLanes) << row * rowLanes);
  }
  constexpr u32 rowOf(u32 slice) const { return slice * sliceLanes / rowLanes; }
  constexpr u32 firstSliceOf(u32 row) const { return row * rowLanes / sliceLanes; }
  /// The place in its row of a slice's first lane.
  constexpr u32 columnOf(u32 slice) const { return slice * sliceLanes % rowLanes; }

  Dim3 block;
  bool regular;  ///< If not, rows of the block straddle slices, and thread ids follow no pattern.
  u32 rowPitch;  ///< A power of two that divides the first %tid.x and %laneid of every row.
  Target target;
  u32 sliceLanes;
  u32 slices;
  u32 rowLanes;
  u32 rows;
};

}  // namespace margay::jit
