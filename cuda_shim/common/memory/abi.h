// The types for advice, pools, sharing and batches of copies that both APIs lay out alike.
#pragma once

#include <array>

#include "cuda_shim/common/abi.h"
#include "runtime/base/handles.h"
#include "runtime/calls/transfer.h"
#include "runtime/memory/address_space.h"
#include "runtime/memory/advice.h"

namespace margay::shim {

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

inline constexpr u32 kHostAllocMask = 7;
inline constexpr u32 kHostAllocMapped = 2;
inline constexpr u32 kHostRegisterMask = 15;
inline constexpr u32 kHostRegisterIoMemory = 4;
inline constexpr u32 kHostRegisterReadOnly = 8;
inline constexpr u32 kMemAttachGlobal = 1;
inline constexpr u32 kMemAttachHost = 2;
inline constexpr u32 kMemAttachSingle = 4;
inline constexpr u32 kCopyOverlapsCompute = 1;
inline constexpr u32 kIpcLazyPeerAccess = 1;

struct Extent {
  size_t width, height, depth;
};

struct Pos {
  size_t x, y, z;
};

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
    runtime::Handle array;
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

}  // namespace margay::shim
