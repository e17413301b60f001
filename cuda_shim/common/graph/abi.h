// The runtime API's types for graphs.
#pragma once

#include "cuda_shim/common/memory/abi.h"
#include "runtime/graph_exec/update.h"

namespace margay::cudart {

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

struct MemcpyNodeParams {
  int flags;
  std::array<int, 3> reserved;
  Memcpy3DParms copyParams;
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

struct GraphNodeParams {
  runtime::NodeType type;
  std::array<int, 3> reserved0;
  union {
    std::array<s64, 29> reserved1;
    KernelNodeParams kernel;
    MemcpyNodeParams memcpy;
    MemsetParams memset;
    HostNodeParams host;
    ChildGraphNodeParams graph;
    runtime::Handle eventWait, eventRecord;
    MemAllocNodeParams alloc;
    void* free;
    ConditionalNodeParams conditional;
  };
  s64 reserved2;
};

struct GraphInstantiateParams {
  u64 flags;
  StreamHandle uploadStream;
  runtime::Handle errNode_out;
  runtime::PlanFailure result_out;
};

}  // namespace margay::cudart
