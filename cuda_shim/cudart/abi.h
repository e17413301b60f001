// The types and constants of the runtime API, laid out as programs pass them.
// tests/cuda_shim/abi checks them against the toolkit's headers.
#pragma once

#include <array>

#include "emulator/base/scalars.h"
#include "runtime/memory/advice.h"

namespace margay::cudart {

enum class Abi : u8 { Cuda12, Cuda13 };

inline constexpr int kCuda11Version = 11080;
inline constexpr int kCuda13Version = 13000;

/// Numbered as in both APIs. Those that are not named here change nothing that a program can see.
enum class JitOption : int {
  MaxRegisters,
  ThreadsPerBlock,
  WallTime,
  InfoLog,
  InfoLogSize,
  ErrorLog,
  ErrorLogSize,
  Target = 9,
  FallbackStrategy,
  CacheMode = 14,
  GlobalSymbolCount = 19,
  MaxThreadsPerBlock = 32,
  OverrideDirectiveValues,
  Last = 35,
};

enum class StreamHandle : u64 { Default = 0, Legacy = 1, PerThread = 2 };

enum class CopyKind : int { HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Default };
enum class MemoryType : int { Unregistered, Host, Device, Managed };

using MemLocation = runtime::Location;
using LocationType = MemLocation::Type;

enum class MemAdvice : int {
  SetReadMostly = 1,
  UnsetReadMostly,
  SetPreferredLocation,
  UnsetPreferredLocation,
  SetAccessedBy,
  UnsetAccessedBy,
};

enum class FuncAttribute : int {
  MaxDynamicSharedMemorySize = 8,
  PreferredSharedMemoryCarveout = 9,
  RequiredClusterWidth = 11,
  RequiredClusterHeight = 12,
  RequiredClusterDepth = 13,
  NonPortableClusterSizeAllowed = 14,
  ClusterSchedulingPolicyPreference = 15,
};

enum class LaunchAttributeId : int {
  Ignore = 0,
  AccessPolicyWindow = 1,
  Cooperative = 2,
  SynchronizationPolicy = 3,
  ClusterDimension = 4,
  ClusterSchedulingPolicyPreference = 5,
  ProgrammaticStreamSerialization = 6,
  ProgrammaticEvent = 7,
  Priority = 8,
  MemSyncDomainMap = 9,
  MemSyncDomain = 10,
  PreferredClusterDimension = 11,
  LaunchCompletionEvent = 12,
  DeviceUpdatableKernelNode = 13,
  PreferredSharedMemoryCarveout = 14,
  NvlinkUtilCentricScheduling = 16,
};

inline constexpr u32 kStreamNonBlocking = 1;
inline constexpr u32 kEventBlockingSync = 1;
inline constexpr u32 kEventDisableTiming = 2;
inline constexpr u32 kEventInterprocess = 4;
inline constexpr u32 kEventExternal = 1;
inline constexpr u32 kHostAllocMask = 7;
inline constexpr u32 kHostAllocMapped = 2;
inline constexpr u32 kHostRegisterMask = 15;
inline constexpr u32 kHostRegisterIoMemory = 4;
inline constexpr u32 kHostRegisterReadOnly = 8;
inline constexpr u32 kMemAttachGlobal = 1;
inline constexpr u32 kMemAttachHost = 2;
inline constexpr u32 kMemAttachSingle = 4;
inline constexpr u32 kDeviceMask = 0xff;
inline constexpr u32 kDeviceScheduleMask = 7;
inline constexpr u32 kDeviceMapHost = 8;
inline constexpr u32 kInitDeviceFlagsAreValid = 1;
inline constexpr u32 kOccupancyMask = 1;
inline constexpr int kCpuDeviceId = -1;
inline constexpr int kInvalidDeviceId = -2;
inline constexpr int kLastCacheConfig = 3;
inline constexpr int kFourByteBanks = 1;
inline constexpr int kLastSharedMemConfig = 2;

struct Extent {
  size_t width, height, depth;
};

struct Pos {
  size_t x, y, z;
};

struct PitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};

struct Memcpy3DParms {
  void* srcArray;
  Pos srcPos;
  PitchedPtr srcPtr;
  void* dstArray;
  Pos dstPos;
  PitchedPtr dstPtr;
  Extent extent;
  CopyKind kind;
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

struct AccessWindow {
  void* base_ptr;
  size_t num_bytes;
  float hitRatio;
  int hitProp, missProp;
};

union LaunchAttributeValue {
  std::array<std::byte, 64> pad;
  AccessWindow accessPolicyWindow;
  int cooperative;
  int syncPolicy;
  int programmaticStreamSerializationAllowed;
  int deviceUpdatable;
  int priority;
  std::array<u32, 3> clusterDim;
  u64 event;
};

struct LaunchAttribute {
  LaunchAttributeId id;
  LaunchAttributeValue val;
};

struct LaunchConfig {
  Dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  StreamHandle stream;
  const LaunchAttribute* attrs;
  u32 numAttrs;
};

/// What nvcc's registration code passes for a fatbin.
struct FatbinWrapper {
  static constexpr u32 kMagic = 0x466243b1;
  static constexpr u32 kLinkedVersion = 2;

  u32 magic;
  u32 version;
  const void* data;
  const void* const* prelinked;  ///< In a linked one, the fatbins it was made from, then null.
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

}  // namespace margay::cudart
