// The runtime API's types for arrays, textures and surfaces, laid out as programs pass them.
// tests/cuda_shim/abi checks them against the toolkit's headers.
#pragma once

#include <array>

#include "runtime/base/handles.h"

namespace margay::cudart {

enum class ChannelKind : int {
  Signed,
  Unsigned,
  Float,
  None,
  Nv12,
  UnsignedNormalized8X1,  ///< Then X2 and X4, the same for 16 bits, and all six again signed.
  SignedNormalized16X4 = 16,
  UnsignedNormalized1010102 = 31,  ///< Those in between are block-compressed.
};

struct ChannelFormatDesc {
  int x, y, z, w;
  ChannelKind f;

  friend constexpr bool operator==(const ChannelFormatDesc&, const ChannelFormatDesc&) = default;
};

enum class ResourceType : int { Array, MipmappedArray, Linear, Pitch2D };

/// CUDA 13 adds reserved words, which are left alone.
struct ResourceDesc {
  ResourceType resType;
  union {
    runtime::Handle array;  ///< Or a mipmapped one.
    struct {
      void* devPtr;
      ChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void* devPtr;
      ChannelFormatDesc desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
  } res;
};

/// In between come 1, 2 and 4 channels of u8, s8, u16, s16, u32, s32, f16 and f32, and then the
/// block-compressed formats.
enum class ViewFormat : int { UnsignedChar1 = 1, Float4 = 0x18, UnsignedBlockCompressed7 = 0x22 };

/// CUDA 13 adds reserved words here too.
struct ResourceViewDesc {
  ViewFormat format;
  size_t width, height, depth;
  u32 firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
};

inline constexpr u32 kAddressModeBorder = 3;
inline constexpr u32 kFilterModeLinear = 1;
inline constexpr u32 kReadModeNormalizedFloat = 1;

struct TextureDesc {
  std::array<u32, 3> addressMode;
  u32 filterMode, readMode;
  int sRGB;
  std::array<u32, 4> borderColor;  ///< Floats, or for an integer format integers.
  int normalizedCoords;
  u32 maxAnisotropy, mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization, seamlessCubemap;
};

}  // namespace margay::cudart
