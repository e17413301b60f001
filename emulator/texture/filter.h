// The texture unit's filter: its fixed-point weights and its arithmetic. See docs/textures.md.
#pragma once

#include "emulator/texture/format.h"

namespace margay::texture {

/// Weights, positions within a texel, and levels of detail all have this many fraction bits.
inline constexpr u32 kFractionBits = 8;
inline constexpr u32 kOne = 1U << kFractionBits;

/// What 1.0 is in a filtered normalised integer.
inline constexpr s32 kUnormScale = 0xffff, kSnormScale = 0x7fff;
/// The bits that a quad of floats keeps, from the leading one of its largest texel.
inline constexpr s32 kKeptOfFloats = 28, kKeptOfHalves = 15, kKeptOfSrgb = 8;
/// The accumulator's exponent moves in steps of four, so it holds up to three more bits.
inline constexpr s32 kDigitSlack = 3;

/// Four neighbouring texels, x varying fastest, which the unit filters in one step.
struct Quad {
  std::array<Texel, 4> texels;  ///< As stored.
  std::array<u32, 4> weights;
  /// Bit i: texel i has a share, though its weight may round to 0. A NaN there still counts.
  u32 touched;
};

/// The part of `weight` that goes to the farther of two neighbours.
constexpr u32 shareOf(u32 weight, u32 fraction) {
  return (weight * fraction + kOne / 2) >> kFractionBits;
}

/// Divides `weight` among a quad, along x and then along y.
constexpr std::array<u32, 4> quadWeights(u32 weight, u32 fractionX, u32 fractionY) {
  const u32 right = shareOf(weight, fractionX), left = weight - right;
  const u32 topLeft = shareOf(left, kOne - fractionY), bottomRight = shareOf(right, fractionY);
  return {topLeft, right - bottomRight, left - topLeft, bottomRight};
}

constexpr u32 quadTouched(u32 fractionX, u32 fractionY) {
  return (fractionX != 0 ? 0b1111 : 0b0101) & (fractionY != 0 ? 0b1111 : 0b0011);
}

/// The quads of one sample: one for each slice of each level. Their weights add up to kOne.
struct Footprint {
  std::array<Quad, 4> quads;
  u32 count = 0;

  Quad& add() { return quads[count++]; }
  const Quad* begin() const { return quads.data(); }
  const Quad* end() const { return quads.data() + count; }
};

/// The weighted sum, as floats. The format is not an integer one.
Texel filter(Format format, const Footprint& footprint);

}  // namespace margay::texture
