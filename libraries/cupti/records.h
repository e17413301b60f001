// The layouts of activity records. Each version of CUPTI has added to their ends.
#pragma once

#include <array>
#include <cstddef>

#include "libraries/interface/tracing.h"

namespace margay::libraries::cupti {

/// Numbered as CUpti_ActivityKind.
enum class Kind : u32 {
  Copy = 1,
  Fill = 2,
  SerialKernel = 3,
  DriverCall = 4,
  RuntimeCall = 5,
  Kernel = 10,
  Overhead = 17,
  PeerCopy = 22,
  ExternalCorrelation = 39,
};

/// A program built for a later CUPTI reads zeros from these, and not the next record.
using LaterFields = std::array<u64, 8>;

struct KernelRecord {
  Kind kind;
  u8 cacheConfig, sharedMemoryConfig;
  u16 registers;
  std::array<u32, 2> partitionedCache;
  u64 start, end, completed;
  u32 device, context, stream;
  Dim3 grid, block;
  u32 staticShared, dynamicShared, localPerThread, localTotal, correlation;
  u64 gridId;
  const char* name;
  u64 reserved, queued, submitted;
  u8 launchType;
  std::array<u8, 3> carveout;
  u32 sharedExecuted;
  u64 node;
  u32 sharedLimit, graph;
  u64 accessPolicy;
  u32 channel, channelType;
  Dim3 cluster;
  u32 clusterPolicy;
  LaterFields later;
};
static_assert(offsetof(KernelRecord, name) == 104 && offsetof(KernelRecord, cluster) == 176);

/// Numbered as CUpti_ActivityMemcpyKind.
enum class Direction : u8 { HtoD = 1, DtoH, HtoA, AtoH, AtoA, AtoD, DtoA, DtoD, HtoH, PtoP };

struct CopyStart {
  Kind kind;
  Direction direction;
  TracedMemory source, target;
  bool async;
  u64 bytes, start, end;
};

struct CopyRecord : CopyStart {
  u32 device, context, stream, correlation, runtimeCorrelation, pad;
  u64 reserved, node;
  u32 graph, channel, channelType, deviceLaunched;
  u64 copies;
  LaterFields later;
};

struct PeerCopyRecord : CopyStart {
  u32 device, context, stream, sourceDevice, sourceContext, targetDevice, targetContext,
      correlation;
  u64 reserved, node;
  u32 graph;
  LaterFields later;
};

struct FillRecord {
  Kind kind;
  u32 value;
  u64 bytes, start, end;
  u32 device, context, stream, correlation;
  u16 async, target;
  u64 reserved, node;
  u32 graph;
  LaterFields later;
};

struct CallRecord {
  Kind kind;
  u32 id;
  u64 start, end;
  u32 process, thread, correlation, result;
};

struct ExternalCorrelationRecord {
  Kind kind;
  u32 owner;
  u64 id;
  u32 correlation, reserved;
};

/// 0 for a kind that has no records.
constexpr size_t sizeOfRecord(Kind kind) {
  switch (kind) {
    case Kind::Copy: return sizeof(CopyRecord);
    case Kind::Fill: return sizeof(FillRecord);
    case Kind::SerialKernel:
    case Kind::Kernel: return sizeof(KernelRecord);
    case Kind::DriverCall:
    case Kind::RuntimeCall: return sizeof(CallRecord);
    case Kind::PeerCopy: return sizeof(PeerCopyRecord);
    case Kind::ExternalCorrelation: return sizeof(ExternalCorrelationRecord);
    default: return 0;
  }
}

}  // namespace margay::libraries::cupti
