// The types for textures and surfaces that both APIs lay out alike.
#pragma once

#include <array>

#include "cuda_shim/common/abi.h"

namespace margay::shim {

enum class ResourceType : int { Array, MipmappedArray, Linear, Pitch2D };

/// In between come 1, 2 and 4 channels of u8, s8, u16, s16, u32, s32, f16 and f32, and then the
/// block-compressed formats.
enum class ViewFormat : int { UnsignedChar1 = 1, Float4 = 0x18, UnsignedBlockCompressed7 = 0x22 };

/// CUDA 13 adds reserved words, which are left alone.
struct ResourceViewDesc {
  ViewFormat format;
  size_t width, height, depth;
  u32 firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
};

inline constexpr u32 kAddressModeBorder = 3;
inline constexpr u32 kFilterModeLinear = 1;
inline constexpr u32 kReadModeNormalizedFloat = 1;

/// How a texture is sampled. The driver API's description packs the switches into flags.
struct Sampling {
  std::array<u32, 3> addressMode;
  u32 filterMode, readMode;
  int sRGB;
  std::array<u32, 4> borderColor;  ///< Floats, or for an integer format integers.
  int normalizedCoords;
  u32 maxAnisotropy, mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization, seamlessCubemap;
};

}  // namespace margay::shim
