// The driver API's own types and constants, laid out as programs pass them.
#pragma once

#include "cuda_shim/common/code/abi.h"
#include "cuda_shim/common/graph/abi.h"
#include "cuda_shim/common/texture/abi.h"

namespace margay::shim::driver {

using runtime::Handle;

struct ContextParams {
  const void* execAffinityParams;
  int numExecAffinityParams;
  const void* cigParams;
};

struct DeviceProperties {
  u32 maxThreadsPerBlock;
  Dim3 maxThreadsDim, maxGridSize;
  u32 sharedMemPerBlock, totalConstantMemory, simdWidth, memPitch, regsPerBlock, clockRate;
  u32 textureAlign;
};

enum class MemoryType : int { None, Host, Device, Array, Unified };

enum class PointerAttribute : int {
  Context = 1,
  MemoryType,
  DevicePointer,
  HostPointer,
  P2pTokens,
  SyncMemops,
  BufferId,
  IsManaged,
  DeviceOrdinal,
  IsLegacyIpcCapable,
  RangeStart,
  RangeSize,
  Mapped,
  AllowedHandleTypes,
  IsRdmaCapable,
  AccessFlags,
  Pool,
  MappingSize,
  MappingBase,
  BlockId,
  IsDecompressCapable,
};

struct Copy2D {
  struct End {
    size_t x, y;
    MemoryType type;
    void* host;
    void* device;
    Handle array;
    size_t pitch;
  };

  End from, to;
  size_t width, height;
};

struct Copy3D {
  struct End {
    size_t x, y, z, level;
    MemoryType type;
    void* host;
    void* device;
    Handle array;
    Handle context;  ///< Only in a copy between peers.
    size_t pitch, height;
  };

  End from, to;
  size_t width, height, depth;
};

inline constexpr int kPinnedAllocation = 1;
inline constexpr int kPosixDescriptor = 1;

struct AllocationProperties {
  int type;
  int requestedHandleTypes;
  MemLocation location;
  void* win32HandleMetaData;
  struct Flags {
    u8 compressionType;
    std::array<u8, 7> rest;
  } allocFlags;
};

enum class ValueOperationKind : int { Wait32 = 1, Write32, Flush, Wait64, Write64, Barrier };
inline constexpr u32 kWaitFlush = 1U << 30;

struct ValueOperation {
  ValueOperationKind operation;
  DevicePtr address;
  u64 value;
  u32 flags;
  std::array<u64, 2> pad;
};

enum class JitInput : int { Cubin, Ptx, Fatbin, Object, Library, Nvvm };

struct LaunchConfig {
  Dim3 grid, block;
  u32 sharedMemBytes;
  StreamHandle hStream;
  const LaunchAttribute* attrs;
  u32 numAttrs;
};

enum class ArrayFormat : int {
  U8 = 0x01,
  U16,
  U32,
  S8 = 0x08,
  S16,
  S32,
  Half = 0x10,
  Float = 0x20,
  Unorm8X1 = 0xc0,  ///< Then the other normalised formats, in their usual order.
  Snorm16X4 = 0xcb,
};

struct Channels {
  ArrayFormat format;
  u32 count;
};

struct ArrayDescriptor {
  size_t width, height;
  Channels channels;
};

struct Array3DDescriptor {
  Extent extent;
  Channels channels;
  u32 flags;
};

struct ResourceDesc {
  ResourceType resType;
  union {
    std::array<int, 32> reserved;
    Handle array;  ///< Or a mipmapped one.
    struct {
      void* devPtr;
      Channels desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void* devPtr;
      Channels desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
  } res;
  u32 flags;
};

inline constexpr u32 kReadAsInteger = 0x01;
inline constexpr u32 kNormalizedCoordinates = 0x02;
inline constexpr u32 kSrgb = 0x10;
inline constexpr u32 kDisableTrilinearOptimization = 0x20;
inline constexpr u32 kSeamlessCubemap = 0x40;

struct TextureDesc {
  std::array<u32, 3> addressMode;
  u32 filterMode, flags, maxAnisotropy, mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  std::array<u32, 4> borderColor;
  std::array<int, 12> reserved;
};

/// CUDA 11's ends after `launch`.
struct KernelNodeParams {
  shim::KernelNodeParams launch;
  const void* kern;  ///< Stands in for a null function.
  Handle ctx;
};

struct GraphNodeParams {
  runtime::NodeType type;
  std::array<int, 3> reserved0;
  union {
    SharedNodeParams shared;
    KernelNodeParams kernel;
    struct {
      u64 flags;
      Handle copyCtx;
      Copy3D copyParams;
    } memcpy;
    struct {
      MemsetParams fill;
      Handle ctx;
    } memset;
    struct {
      ConditionalNodeParams bodies;
      Handle ctx;
    } conditional;
  };
  s64 reserved2;
};

}  // namespace margay::shim::driver
