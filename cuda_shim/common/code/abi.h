// The types for device code and its launches that both APIs lay out alike.
#pragma once

#include <array>
#include <cstddef>

#include "cuda_shim/common/abi.h"

namespace margay::shim {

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

enum class FuncAttribute : int {
  MaxDynamicSharedMemorySize = 8,
  PreferredSharedMemoryCarveout = 9,
  RequiredClusterWidth = 11,
  RequiredClusterHeight = 12,
  RequiredClusterDepth = 13,
  NonPortableClusterSizeAllowed = 14,
  ClusterSchedulingPolicyPreference = 15,
};

/// A 32-bit word for each attribute of a kernel, in the order of their numbers.
struct KernelAttributes {
  u32 maxThreadsPerBlock, sharedBytes, constantBytes, localBytes, registers;
  u32 ptxVersion, binaryVersion, cachesInL1, maxDynamicSharedBytes;
  int sharedCarveout;
  u32 needsCluster;
  Dim3 requiredCluster;
  u32 largeClustersAllowed;
  int clusterPolicy;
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

inline constexpr u32 kOccupancyMask = 1;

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

inline constexpr LaunchAttribute kCooperative{LaunchAttributeId::Cooperative, {.cooperative = 1}};

/// In a launch's list of extras, each comes before a pointer to its value.
enum class ExtraKey : u64 { End, Buffer, BufferSize };

/// The driver API's differs only in having 32 bits for the size.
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

}  // namespace margay::shim
