// What the functions behind both APIs use to check and resolve their arguments.
#pragma once

#include <span>

#include "cuda_shim/common/abi.h"
#include "runtime/process/process.h"

namespace margay::shim {

using runtime::Device;
using runtime::DeviceStream;
using runtime::Handle;
using runtime::require;
using runtime::Status;

inline void forbidInHostFunction() {
  require(!runtime::CallbackThread::isCurrent(), Status::NotPermitted);
}

/// Throws in a host function, and if the context has a sticky error.
inline Device& usable(Device& context) {
  forbidInHostFunction();
  context.check();
  return context;
}

/// What an argument points to, which must not be null.
template <class T>
T& deref(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// An array that an argument points to, which may be null only if it is empty.
template <class T>
std::span<T> arrayOf(T* first, size_t count) {
  require(first != nullptr || count == 0);
  return {first, count};
}

/// Throws Status::InvalidDevice.
inline Device& deviceAt(int ordinal) { return runtime::processSystem().device(ordinal); }
inline DevicePtr addressOf(const void* pointer) { return reinterpret_cast<DevicePtr>(pointer); }
inline void* pointerTo(DevicePtr address) { return reinterpret_cast<void*>(address); }

inline Handle asHandle(StreamHandle stream) { return Handle{static_cast<u64>(stream)}; }

inline DeviceStream streamOf(Device& current, StreamHandle stream) {
  return current.system().streams().find(current, asHandle(stream));
}

/// What an argument means to a program built with `--default-stream per-thread`.
constexpr StreamHandle perThread(StreamHandle stream) {
  return stream == StreamHandle::Default ? StreamHandle::PerThread : stream;
}
template <class T>
constexpr T& perThread(T& argument) {
  return argument;
}

/// The `_ptsz` form of a function that takes a stream.
template <auto Function>
struct PerThread;
template <class Result, class... Args, Result (*Function)(Args...)>
struct PerThread<Function> {
  static Result call(Args... args) { return Function(perThread(args)...); }
};

}  // namespace margay::shim
