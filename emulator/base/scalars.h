// The fixed-width names and small value types that every layer shares.
#pragma once

#include <cstddef>
#include <cstdint>

namespace margay {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

/// An address as device code sees it. The host cannot dereference it.
using DevicePtr = u64;

/// Bit i stands for lane i of a warp.
using LaneMask = u32;

inline constexpr u32 kWarpSize = 32;
inline constexpr u32 kBarrierCount = 16;  ///< A block's named barriers.
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

struct Dim3 {
  u32 x = 1, y = 1, z = 1;

  constexpr u64 volume() const { return u64{x} * y * z; }
  constexpr u32 operator[](u32 axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  /// The coordinates of element `index` of a box of this size, x varying fastest.
  constexpr Dim3 at(u64 index) const {
    return {static_cast<u32>(index % x), static_cast<u32>(index / x % y),
            static_cast<u32>(index / x / y)};
  }
  friend constexpr bool operator==(const Dim3&, const Dim3&) = default;
};

template <class T>
constexpr T alignUp(T value, T alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// A word whose low `count` bits are set.
constexpr u64 lowBits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

}  // namespace margay
