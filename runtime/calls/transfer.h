// The calls that copy and fill, and when each waits.
#pragma once

#include <span>

#include "runtime/stream/streams.h"
#include "runtime/work/work.h"

namespace margay::runtime {

/// Whether the call is one with `Async` in its name. Either kind waits only where CUDA's does.
enum class CallStyle : u8 { Synchronous, Asynchronous };

// These queue or capture the work. They throw as Transfer does, having done nothing.
void copy(const DeviceStream& stream, const CopyWork& work, CallStyle style);
void fill(const DeviceStream& stream, const FillWork& work, CallStyle style);

/// When a copy of a batch may read its source. Numbered as in both APIs.
enum class SourceOrder : int { Stream = 1, DuringCall, Any };

struct BatchedCopy {
  CopyWork work;
  SourceOrder order;
};

/// Queues all of the copies, or throws and queues none.
void copyBatch(const DeviceStream& stream, std::span<const BatchedCopy> copies);

}  // namespace margay::runtime
