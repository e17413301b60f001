// The runtime API's types for pools, for memory shared between processes, and for batches.
#pragma once

#include "cuda_shim/cudart/abi.h"
#include "runtime/calls/transfer.h"
#include "runtime/memory/address_space.h"

namespace margay::cudart {

enum class AllocationType : int { Invalid, Pinned, Managed };
enum class ShareableType : int { None, FileDescriptor };

enum class RangeAttribute : int {
  ReadMostly = 1,
  PreferredLocation,
  AccessedBy,
  LastPrefetchLocation,
  PreferredLocationType,
  PreferredLocationId,
  LastPrefetchLocationType,
  LastPrefetchLocationId,
};

enum class PeerAttribute : int {
  PerformanceRank = 1,
  AccessSupported,
  NativeAtomicSupported,
  ArrayAccessSupported,
  OnlyPartialNativeAtomicSupported,
};

inline constexpr u32 kCopyOverlapsCompute = 1;
inline constexpr u32 kIpcLazyPeerAccess = 1;

struct MemAccessDesc {
  MemLocation location;
  runtime::Permission flags;
};

struct MemPoolProps {
  AllocationType allocType;
  ShareableType handleTypes;
  MemLocation location;
  void* win32SecurityAttributes;
  size_t maxSize;
  u16 usage;
  std::array<u8, 54> reserved;
};

/// An event's, an allocation's or a pool pointer's. It has no alignment.
struct IpcBytes {
  std::array<char, 64> reserved;
};

struct Memcpy3DPeerParms {
  void* srcArray;
  Pos srcPos;
  PitchedPtr srcPtr;
  int srcDevice;
  void* dstArray;
  Pos dstPos;
  PitchedPtr dstPtr;
  int dstDevice;
  Extent extent;
};

struct MemcpyAttributes {
  runtime::SourceOrder srcAccessOrder;
  MemLocation srcLocHint, dstLocHint;
  u32 flags;
};

struct Memcpy3DOperand {
  enum class Type : int { Pointer = 1, Array };
  struct Pointer {
    void* ptr;
    size_t rowLength, layerHeight;
    MemLocation locHint;
  };
  struct Array {
    void* array;
    Pos offset;
  };

  Type type;
  union {
    Pointer ptr;
    Array array;
  };
};

struct Memcpy3DBatchOp {
  Memcpy3DOperand src, dst;
  Extent extent;
  runtime::SourceOrder srcAccessOrder;
  u32 flags;
};

}  // namespace margay::cudart
