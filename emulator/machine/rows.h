// Whole-row loops that the compiler turns into vector code.
#pragma once

#include "emulator/machine/warp_op.h"

namespace margay::machine {

template <class T>
inline constexpr auto kLaneBits = [] {
  std::array<T, kWarpSize> bits{};
  for (u32 lane = 0; lane < kWarpSize; ++lane) bits[lane] = T{1} << lane;
  return bits;
}();

/// Writes the active lanes of a result.
template <class T>
[[gnu::always_inline]] inline void commit(T* __restrict row, const T* __restrict values,
                                          LaneMask mask) {
  // Spelled in vectors, since a copy in narrower pieces would stall the next op's loads.
  using Vector [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = T;
  constexpr u32 kVectors = kWarpSize * sizeof(T) / sizeof(Vector);
  auto* const to = reinterpret_cast<Vector*>(row);
  const auto *from = reinterpret_cast<const Vector*>(values),
             *bits = reinterpret_cast<const Vector*>(kLaneBits<T>.data());
  if (mask == kAllLanes) {
    // As a loop, this may become a call of memmove.
#pragma GCC unroll 8
    for (u32 i = 0; i < kVectors; ++i) to[i] = from[i];
    return;
  }
  for (u32 i = 0; i < kVectors; ++i) to[i] = (bits[i] & T{mask}) != 0 ? from[i] : to[i];
}

/// Gives all the active lanes one result.
template <class T>
[[gnu::always_inline]] inline void commitSame(T* row, T value, LaneMask mask) {
  alignas(32) T values[kWarpSize];
  for (T& each : values) each = value;
  commit(row, values, mask);
}

[[gnu::always_inline]] inline void broadcast(const WarpOp& op, u32 index, u64 value) {
  op.step().rows[index].wide
      ? commitSame(op.dstRow<u64>(index), value, op.mask())
      : commitSame(op.dstRow<u32>(index), static_cast<u32>(value), op.mask());
}

/// The lanes whose predicate holds.
inline LaneMask trueLanes(const u32* predicates) {
  LaneMask mask = 0;
  for (u32 lane = 0; lane < kWarpSize; ++lane)
    mask |= kLaneBits<u32>[lane] & (0 - predicates[lane]);
  return mask;
}

}  // namespace margay::machine
