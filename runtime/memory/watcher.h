// How a tool learns what the program allocates, frees, copies and fills.
#pragma once

#include <algorithm>

#include "runtime/base/status.h"
#include "runtime/memory/address_space.h"

namespace margay::runtime {

struct ByteExtent;
struct Pitched;

/// Any thread may call it, with locks of the runtime held.
class MemoryWatcher {
 public:
  /// Why a call has refused an address.
  enum class Misuse : u8 { Free, CopyFrom, CopyTo };

  virtual void allocated(const Allocation& allocation) = 0;
  virtual void released(const Allocation& allocation, Release how) = 0;
  /// The stream has got to a Release::InStream.
  virtual void releaseReached(const Allocation& allocation) = 0;
  virtual void refused(Misuse misuse, DevicePtr address, u64 bytes) = 0;
  /// A copy is starting, or without a source a fill.
  virtual void transfers(const Pitched& to, const Pitched* from, const ByteExtent& extent) = 0;
  /// A stream has seen the value that it was waiting for.
  virtual void valueSeen(DevicePtr address) = 0;

 protected:
  ~MemoryWatcher() = default;
};

/// Set for the life of the process, before any allocation, if a tool wants it. The allocators then
/// keep allocations apart and put off reusing addresses, so that a stray pointer finds nothing.
inline constinit MemoryWatcher* memoryWatcher = nullptr;

/// The unused bytes that follow an allocation. A stride of a power of two does not step over them.
inline u64 marginAfter(u64 size) {
  constexpr u64 kLeast = u64{8} << 10, kMost = u64{1} << 20, kSkew = 512;
  return memoryWatcher != nullptr ? std::clamp(size, kLeast, kMost) + kSkew : 0;
}

/// Runs the part of a call that frees `address`, and tells the watcher if that refuses it.
template <class Free>
void watchedFree(DevicePtr address, Free free) {
  try {
    free();
  } catch (const Error& error) {
    if (memoryWatcher != nullptr && error.status() == Status::InvalidValue)
      memoryWatcher->refused(MemoryWatcher::Misuse::Free, address, 0);
    throw;
  }
}

}  // namespace margay::runtime
