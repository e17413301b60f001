// The types for graphs that both APIs lay out alike.
#pragma once

#include "cuda_shim/common/memory/abi.h"
#include "runtime/graph_exec/update.h"

namespace margay::shim {

inline constexpr u32 kConditionAssignsDefault = 1;
inline constexpr u32 kUserObjectNoDestructorSync = 1;
inline constexpr u32 kUserObjectMove = 1;
inline constexpr u32 kSetCaptureDependencies = 1;
inline constexpr int kChildGraphMove = 1;

struct KernelNodeParams {
  const void* func;
  Dim3 gridDim, blockDim;
  u32 sharedMemBytes;
  void** kernelParams;
  void** extra;
};

struct MemsetParams {
  void* dst;
  size_t pitch;
  u32 value, elementSize;
  size_t width, height;
};

struct HostNodeParams {
  void (*fn)(void*);
  void* userData;
};

struct ChildGraphNodeParams {
  runtime::Handle graph;
  int ownership;
};

struct MemAllocNodeParams {
  MemPoolProps poolProps;
  const MemAccessDesc* accessDescs;
  size_t accessDescCount, bytesize;
  void* dptr;
};

struct ConditionalNodeParams {
  runtime::Handle handle;
  runtime::ConditionalWork::Kind type;
  u32 size;
  runtime::Handle* phGraph_out;
};

/// The parameters of a node of any type but a copy. The driver API's extend some of them.
union SharedNodeParams {
  std::array<s64, 29> reserved;
  KernelNodeParams kernel;
  MemsetParams memset;
  HostNodeParams host;
  ChildGraphNodeParams graph;
  runtime::Handle eventWait, eventRecord;
  MemAllocNodeParams alloc;
  void* free;
  ConditionalNodeParams conditional;
};

struct GraphInstantiateParams {
  u64 flags;
  StreamHandle uploadStream;
  runtime::Handle errNode_out;
  runtime::PlanFailure result_out;
};

}  // namespace margay::shim
