// texture::Axis for a vector of lanes, in 32 bits.
#pragma once

#include "emulator/machine/x86/simd.h"
#include "emulator/texture/addressing.h"

namespace margay::texture::warp {
inline namespace MARGAY_WIDTH {

using simd::Floats;
using simd::Ints;

/// The longest axis for which nothing below overflows.
inline constexpr u32 kLongestAxis = 1U << 18;

class Axes {
 public:
  struct Span {
    Ints first, fraction;
  };

  Axes() = default;
  explicit Axes(const Axis& axis) : axis_(axis), length_(static_cast<s32>(axis.size)) {}

  MARGAY_SIMD Ints nearest(Ints coordinate, Ints offset) const {
    return (position(coordinate) >> kPositionBits) + offset;
  }

  MARGAY_SIMD Span around(Ints coordinate, Ints offset) const {
    const Ints fromCentre = ((position(coordinate) + 1) >> 1) - s32{kOne / 2};
    Span span{(fromCentre >> kFractionBits) + offset, fromCentre & s32{kOne - 1}};
    if (axis_.mode == AddressMode::Clamp) span.fraction &= simd::Words(span.first) < axis_.size - 1;
    return span;
  }

  MARGAY_SIMD Ints resolve(Ints index) const {
    if (axis_.mode == AddressMode::Clamp) return simd::clamp(index, 0, length_ - 1);
    const Ints outside = simd::Words(index) >= axis_.size;
    if (axis_.mode == AddressMode::Border || simd::bitsOf(outside) == 0) return index | outside;
    if (axis_.mode == AddressMode::Wrap) return modulo(index, length_);
    const Ints folded = modulo(index, 2 * length_);
    return simd::min(folded, 2 * length_ - 1 - folded);
  }

 private:
  /// `x` is within a few periods or a few dozen of 0, so half a step outweighs the rounding.
  MARGAY_SIMD static Ints modulo(Ints x, s32 period) {
    return x - period * simd::floored((simd::toFloats(x) + 0.5F) / static_cast<float>(period));
  }

  /// A NaN or a subnormal is 0.
  MARGAY_SIMD static Floats limited(Ints bits, u32 limit) {
    constexpr s32 kLeastNormal = 1 << 23;
    const Ints magnitude = bits & INT32_MAX;
    const Ints counts = Floats(magnitude) >= Floats(simd::all(kLeastNormal));
    const Ints cut = simd::min(magnitude, simd::all(std::bit_cast<s32>(static_cast<float>(limit))));
    return Floats((cut | (bits & INT32_MIN)) & counts);
  }

  /// What is far outside the level is brought nearer, though not so near that an offset reaches in.
  MARGAY_SIMD Ints position(Ints coordinate) const {
    constexpr u32 kFar = 8 * kLongestAxis;
    const u32 bits = axis_.normalisedBits;
    if (bits == 0) return simd::floored(limited(coordinate, kFar) * float{1 << kPositionBits});
    const auto unit = static_cast<float>(1 << bits);
    Ints fixed;
    if (axis_.isPeriodic()) {
      const Floats x = limited(coordinate, 1 << 24);
      const Floats even = 2 * simd::wholePart(x / 2);
      fixed = simd::floored((x - even) * unit) & ((2 << bits) - 1);
    } else {
      const u32 limit = std::min(kFar >> std::bit_width(axis_.size - 1), 128U);
      fixed = simd::floored(limited(coordinate, limit) * unit);
    }
    const u32 dropped = bits - kPositionBits;
    const simd::Words low = simd::Words(fixed & ((1 << dropped) - 1)) * axis_.size;
    return (fixed >> dropped) * length_ + Ints(low >> dropped);
  }

  Axis axis_;
  s32 length_ = 1;
};

}  // namespace MARGAY_WIDTH
}  // namespace margay::texture::warp
