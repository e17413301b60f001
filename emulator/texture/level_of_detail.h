// Which levels of a mipmap a sample reads. A level of detail has kFractionBits fraction bits.
#pragma once

#include "emulator/texture/cubemap.h"
#include "emulator/texture/object.h"

namespace margay::texture {

/// Cut towards zero.
s32 explicitDetail(float level);

/// From the change of normalised coordinates over a pixel's step in x and in y.
s32 gradientDetail(Dim3 baseSize, const Vector& alongX, const Vector& alongY);

struct LevelChoice {
  u32 level = 0;
  u32 fraction = 0;  ///< The weight of the next level.
};

s32 withBias(const Sampler& sampler, s32 detail);

/// Applies the sampler's clamps and filter.
LevelChoice chooseLevel(const Sampler& sampler, s32 detail, u32 levelCount);

}  // namespace margay::texture
