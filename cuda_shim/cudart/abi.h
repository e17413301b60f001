// The runtime API's own types and constants, laid out as programs pass them.
#pragma once

#include <array>

#include "cuda_shim/common/graph/abi.h"
#include "cuda_shim/common/texture/abi.h"

namespace margay::shim::cudart {

/// CUDA 11.8 counts as CUDA 12 here.
enum class Abi : u8 { Cuda12, Cuda13 };

enum class CopyKind : int { HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Default };
enum class MemoryType : int { Unregistered, Host, Device, Managed };

inline constexpr u32 kInitDeviceFlagsAreValid = 1;

struct PitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};

struct Memcpy3DParms {
  runtime::Handle srcArray;
  Pos srcPos;
  PitchedPtr srcPtr;
  runtime::Handle dstArray;
  Pos dstPos;
  PitchedPtr dstPtr;
  Extent extent;
  CopyKind kind;
};

struct Memcpy3DPeerParms {
  runtime::Handle srcArray;
  Pos srcPos;
  PitchedPtr srcPtr;
  int srcDevice;
  runtime::Handle dstArray;
  Pos dstPos;
  PitchedPtr dstPtr;
  int dstDevice;
  Extent extent;
};

/// CUDA 13 adds reserved words, which are left alone.
struct PointerAttributes {
  MemoryType type;
  int device;
  const void* devicePointer;
  const void* hostPointer;
};

struct FuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  u32 maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
  u32 maxDynamicSharedSizeBytes;
  int preferredShmemCarveout;
  // CUDA 11's struct ends here.
  u32 clusterDimMustBeSet, requiredClusterWidth, requiredClusterHeight, requiredClusterDepth;
  int clusterSchedulingPolicyPreference;
  u32 nonPortableClusterSizeAllowed;
  std::array<int, 16> reserved;
};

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

struct MemcpyNodeParams {
  int flags;
  std::array<int, 3> reserved;
  Memcpy3DParms copyParams;
};

struct GraphNodeParams {
  runtime::NodeType type;
  std::array<int, 3> reserved0;
  union {
    SharedNodeParams shared;
    MemcpyNodeParams memcpy;
  };
  s64 reserved2;
};

struct DeviceIdentity {
  std::array<char, 256> name;
  std::array<u8, 16> uuid;
  std::array<char, 8> luid;
  u32 luidDeviceNodeMask;
  size_t totalGlobalMem;
};

// Every property is an array, with an element for each attribute that the list gives it.
template <size_t Length>
consteval size_t countCommaSeparated(const char (&text)[Length]) {
  size_t count = 1;
  for (const char letter : text) count += letter == ',' ? 1 : 0;
  return count;
}
#define MARGAY_PROPERTY(type, name, ...) std::array<type, countCommaSeparated(#__VA_ARGS__)> name;

struct DeviceProp12 {
  DeviceIdentity identity;
#define MARGAY_CUDA_MAJOR 12
#include "cuda_shim/cudart/properties.inc"
#undef MARGAY_CUDA_MAJOR
  std::array<int, 63> reserved;
};

struct DeviceProp13 {
  DeviceIdentity identity;
#define MARGAY_CUDA_MAJOR 13
#include "cuda_shim/cudart/properties.inc"
#undef MARGAY_CUDA_MAJOR
  std::array<int, 56> reserved;
};

#undef MARGAY_PROPERTY

/// CUDA 11's struct is the start of CUDA 12's.
inline constexpr size_t kDeviceProp11Bytes = offsetof(DeviceProp12, hostRegisterSupported);

}  // namespace margay::shim::cudart
