// texture::filter for a vector of lanes.
#pragma once

#include "emulator/machine/x86/texels.h"
#include "emulator/texture/filter.h"

namespace margay::texture::warp {
inline namespace MARGAY_WIDTH {

/// A texel of a quad, with its share. `touched` is a mask, which holds wherever `weight` is not 0.
struct Tap {
  Texels texels;
  Ints weight, touched;
};

/// Taps that no lane touches are left out.
struct Quads {
  Tap taps[4];
  u32 count;
};

/// One channel of the weighted sum, as floats.
MARGAY_SIMD Ints filter(Format format, std::span<const Quads> footprint, u32 channel);

}  // namespace MARGAY_WIDTH
}  // namespace margay::texture::warp
