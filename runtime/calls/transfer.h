// Copies and fills of up to three dimensions, in stream order.
#pragma once

#include <any>

#include "runtime/stream/timeline.h"

namespace margay::runtime {

class Device;

struct ByteExtent {
  u64 width = 0;  ///< In bytes.
  u64 height = 1;
  u64 depth = 1;

  bool empty() const { return width == 0 || height == 0 || depth == 0; }
  bool isOneRow() const { return height == 1 && depth == 1; }
  bool operator==(const ByteExtent&) const = default;
};

/// What the program says that one end of a copy is. The last two must be memory that CUDA knows.
enum class Side : u8 { Unified, Host, Device, Array };

/// Where a box of bytes starts, and how its rows and slices are spaced.
struct Pitched {
  u64 address = 0;
  u64 rowPitch = 0;
  u64 slicePitch = 0;
  Side side = Side::Unified;

  bool operator==(const Pitched&) const = default;
};

struct CopyWork {
  Pitched to, from;
  ByteExtent extent;
  std::any description;  ///< What the API that made it was given, for that API's getters.
};

struct FillWork {
  Pitched to;
  u32 value = 0;
  u32 elementBytes = 1;  ///< 1, 2 or 4, which divides the address, the pitch and the width.
  ByteExtent extent;
};

// The starters that do some work once, reading pageable memory only when they run. They throw Error
// unless each box is pageable or lies in one allocation.
Starter copyStarter(Device& device, const CopyWork& work, int priority);
Starter fillStarter(Device& device, const FillWork& work, int priority);

/// Whether the call is one with `Async` in its name. Either kind waits only where CUDA's does.
enum class CallStyle : u8 { Synchronous, Asynchronous };

// These queue or capture the work. They throw as the starters do, having done nothing.
void copy(Device& device, const Stream& stream, const CopyWork& work, CallStyle style);
void fill(Device& device, const Stream& stream, const FillWork& work, CallStyle style);

/// When a copy of a batch may read its source. Numbered as in both APIs.
enum class SourceOrder : int { Stream = 1, DuringCall, Any };

struct BatchedCopy {
  CopyWork work;
  SourceOrder order;
};

/// Queues all of the copies, or throws and queues none.
void copyBatch(Device& device, const Stream& stream, std::span<const BatchedCopy> copies);

/// Throw Status::InvalidValue on overflow.
u64 checkedSum(u64 a, u64 b);
u64 checkedProduct(u64 a, u64 b);

}  // namespace margay::runtime
