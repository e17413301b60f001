// From a float coordinate to texel indices, along one axis.
#pragma once

#include "emulator/texture/filter.h"
#include "emulator/texture/object.h"

namespace margay::texture {

/// A position has one more bit than a weight, to round by.
inline constexpr u32 kPositionBits = kFractionBits + 1;

/// `x` in units of 2^-`fractionBits`, rounded down. A NaN or a subnormal is 0, and a magnitude past
/// 2^`wholeBits` saturates.
s64 toFixed(float x, u32 fractionBits, u32 wholeBits);

/// One axis of one level.
struct Axis {
  /// The index of a texel that the border colour stands in for.
  static constexpr s32 kBorder = -1;

  /// The two texels around a position, which may be outside the level.
  struct Span {
    s32 first = 0;
    u32 fraction = 0;  ///< The weight of the one after `first`.
  };

  u32 size = 1;
  AddressMode mode = AddressMode::Clamp;
  u32 normalisedBits = 0;  ///< The fraction bits kept of a normalised coordinate, or else 0.

  bool isPeriodic() const { return mode == AddressMode::Wrap || mode == AddressMode::Mirror; }
  /// The texel that holds a position.
  s32 nearest(float coordinate, s32 offset) const;
  Span around(float coordinate, s32 offset) const;
  /// Applies the address mode.
  s32 resolve(s32 index) const {
    return static_cast<u32>(index) < size ? index : resolveOutside(index);
  }

 private:
  s64 position(float coordinate, s32 offset) const;
  s32 resolveOutside(s32 index) const;
};

/// Axis::normalisedBits for each axis of a level: large ones keep more.
std::array<u32, 3> normalisedBitsOf(const Storage& storage, Dim3 size);

inline Axis axisOf(const Object& texture, const Level& level, u32 index) {
  const auto& [kind, storage, sampler] = texture;
  const bool isCube = ir::isCube(storage.geometry), normalised = sampler.normalised || isCube;
  AddressMode mode = sampler.addressModes[index];
  if (!normalised && mode != AddressMode::Border) mode = AddressMode::Clamp;
  if (storage.geometry == Geometry::LayeredLine && index == 1) mode = AddressMode::Clamp;
  // A seamless filter goes past the edges, where Border leaves the weights alone.
  if (isCube && sampler.seamless) mode = sampler.linear ? AddressMode::Border : AddressMode::Clamp;
  return {level.size[index], mode, normalised ? normalisedBitsOf(storage, level.size)[index] : 0};
}

}  // namespace margay::texture
