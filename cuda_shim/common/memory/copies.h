// What every copy and fill shares: its place in a stream, and the forms of its entry point.
#pragma once

#include <vector>

#include "cuda_shim/common/call.h"
#include "runtime/calls/transfer.h"

namespace margay::shim {

using runtime::Side;

/// Where a copy or a fill is queued, and how it was called.
struct Order {
  StreamHandle stream;
  runtime::CallStyle style;
};

inline void submitCopy(Device& device, Order order, const runtime::CopyWork& work) {
  runtime::copy(streamOf(device, order.stream), work, order.style);
}

inline void submitFill(Device& device, Order order, const runtime::FillWork& work) {
  runtime::fill(streamOf(device, order.stream), work, order.style);
}

/// The plain, `_ptds` and `Async` forms of a copy or a fill.
template <auto Function>
struct Forms;
template <class... Args, void (*Function)(Device&, Order, Args...)>
struct Forms<Function> {
  static void sync(Device& device, Args... args) {
    Function(device, {StreamHandle::Legacy, runtime::CallStyle::Synchronous}, args...);
  }
  static void syncPerThread(Device& device, Args... args) {
    Function(device, {StreamHandle::PerThread, runtime::CallStyle::Synchronous}, args...);
  }
  static void async(Device& device, Args... args, StreamHandle stream) {
    Function(device, {stream, runtime::CallStyle::Asynchronous}, args...);
  }
};

// For batches of copies and of advice. Both throw Error.
DeviceStream batchStream(Device& device, StreamHandle stream);
/// For each item, the index of its setting, given the first item that uses each setting.
std::vector<size_t> settingsOfBatch(size_t count, const size_t* firstUses, size_t settingCount);

}  // namespace margay::shim
