#include "emulator/texture/addressing.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace margay::texture {
namespace {

constexpr s32 modulo(s32 x, s32 period) { return (x % period + period) % period; }

}  // namespace

s64 toFixed(float x, u32 fractionBits, u32 wholeBits) {
  if (!(std::abs(x) >= std::numeric_limits<float>::min())) return 0;
  const auto limit = static_cast<float>(s64{1} << wholeBits);
  const float scaled = std::clamp(x, -limit, limit) * static_cast<float>(1 << fractionBits);
  const auto whole = static_cast<s64>(scaled);
  return whole - s64{static_cast<float>(whole) > scaled};
}

s64 Axis::position(float coordinate, s32 offset) const {
  const s64 shift = s64{offset} << kPositionBits;
  if (normalisedBits == 0) return toFixed(coordinate, kPositionBits, 24) + shift;
  // Past 2^24 every float is even, so it is a whole number of periods.
  s64 fixed = toFixed(coordinate, normalisedBits, isPeriodic() ? 24 : 8);
  if (isPeriodic()) fixed &= static_cast<s64>(lowBits(normalisedBits + 1));
  return (fixed * size >> (normalisedBits - kPositionBits)) + shift;
}

s32 Axis::nearest(float coordinate, s32 offset) const {
  return static_cast<s32>(position(coordinate, offset) >> kPositionBits);
}

Axis::Span Axis::around(float coordinate, s32 offset) const {
  const s64 fromCentre = ((position(coordinate, offset) + 1) >> 1) - kOne / 2;
  const auto first = static_cast<s32>(fromCentre >> kFractionBits);
  const bool clamped = mode == AddressMode::Clamp && static_cast<u32>(first) >= size - 1;
  return {first, clamped ? 0 : static_cast<u32>(fromCentre) % kOne};
}

s32 Axis::resolveOutside(s32 index) const {
  const auto length = static_cast<s32>(size);
  switch (mode) {
    case AddressMode::Wrap: return modulo(index, length);
    case AddressMode::Mirror: {
      const s32 folded = modulo(index, 2 * length);
      return std::min(folded, 2 * length - 1 - folded);
    }
    case AddressMode::Clamp: return std::clamp(index, 0, length - 1);
    default: return kBorder;
  }
}

std::array<u32, 3> normalisedBitsOf(const Storage& storage, Dim3 size) {
  const auto bitsFor = [](u32 length, u32 small, u32 medium) {
    return length <= small ? 21U : length <= medium ? 22U : 23U;
  };
  // Measured only to lie between 2100 and 2303.
  constexpr u32 kShallow = 2176;
  const bool plain = !ir::isLayered(storage.geometry) && storage.levels.size() == 1;
  const u32 depth = storage.geometry == Geometry::Volume ? bitsFor(size.z, kShallow, 16384) : 0;
  const u32 across =
      std::max(bitsFor(std::max(size.x, size.y), 8192, plain ? 65536 : 16384), depth);
  return {across, across, depth};
}

}  // namespace margay::texture
