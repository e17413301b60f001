// The heap behind `malloc` and `free` in device code.
#pragma once

#include <mutex>
#include <unordered_map>

#include "runtime/memory/memory.h"

namespace margay::runtime {

/// Its memory is allocated at the first `allocate`. Any thread may call any member.
class Heap {
 public:
  static constexpr u64 kDefaultBytes = u64{8} << 20;

  explicit Heap(Memory& memory) : memory_(memory) {}

  /// Throws Status::InvalidValue once a kernel that can use the heap has been launched.
  void setCapacity(u64 bytes);
  void fixCapacity() { fixed_.store(true, std::memory_order_relaxed); }
  bool contains(DevicePtr address) const;
  /// Returns 0 if there is no room.
  DevicePtr allocate(u64 size);
  /// Returns false if no live block starts there.
  bool release(DevicePtr address);
  void reset();

 private:
  Allocation describe(DevicePtr address, u64 size) const;

  Memory& memory_;
  std::atomic<bool> fixed_ = false;
  mutable std::mutex mutex_;
  u64 capacity_ = kDefaultBytes;
  std::optional<InternalMemory> storage_;
  RangeAllocator room_;
  u64 cursor_ = 0;  ///< Into `room_`, while a plugin checks memory.
  u64 used_ = 0;
  std::unordered_map<DevicePtr, u64> blocks_;  ///< Their sizes, as asked for.
};

}  // namespace margay::runtime
