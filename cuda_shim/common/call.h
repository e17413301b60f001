// What every entry point does around its work: find the device, and turn exceptions into codes.
#pragma once

#include "cuda_shim/cudart/api.h"
#include "runtime/host/isolation.h"
#include "runtime/process/process.h"

namespace margay::cudart {

using runtime::Device;
using runtime::DeviceStream;
using runtime::require;

/// Makes the exception being handled the calling thread's last error, and returns its code.
Status recordException() noexcept;

/// While one lasts, the functions here serve the driver API. They then neither set the thread's
/// last error nor take up a context.
class DriverCall {
 public:
  DriverCall();
  ~DriverCall();
  DriverCall(const DriverCall&) = delete;
  DriverCall& operator=(const DriverCall&) = delete;

 private:
  const bool nested_;
};

/// Makes a context current and active, as the runtime API does when it first needs one.
void takeUp(Device& context);

/// Any call of the runtime API fixes the driver's place among the exit handlers.
void noteCall();

/// For a call that needs no device.
template <class Body>
Status guarded(Body body) noexcept {
  const runtime::Isolation isolation;
  noteCall();
  try {
    body();
    return Status::Success;
  } catch (...) {
    return recordException();
  }
}

/// For a call that works on a device with a sticky error too, and in a host function.
template <class Body>
Status query(Body body) noexcept {
  return guarded([&] { body(runtime::currentDevice()); });
}

template <class Body>
Status api(Body body) noexcept {
  return query([&](Device& device) {
    require(!runtime::CallbackThread::isCurrent(), Status::NotPermitted);
    takeUp(device);
    device.check();
    body(device);
  });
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

/// The allocation that holds a pointer, and the one that starts there. Both throw
/// Status::InvalidValue.
runtime::Allocation allocationAt(Device& device, const void* pointer,
                                 std::initializer_list<runtime::MemoryKind> kinds);
runtime::Allocation allocationFrom(Device& device, const void* pointer);

}  // namespace margay::cudart
