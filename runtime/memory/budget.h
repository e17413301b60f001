// How much memory each device has left, and how much the host can give to them all.
#pragma once

#include <mutex>

#include "runtime/host/clock.h"
#include "runtime/memory/address_space.h"

namespace margay::runtime {

/// Pages are committed when they are first touched, and a host that has none left then kills the
/// process. So no more are promised than it could give. Any thread may call any member.
class MemoryBudget {
 public:
  /// `capacity` is the size of each device's memory.
  MemoryBudget(const AddressSpace& space, u64 capacity) : space_(space), capacity_(capacity) {}

  /// What a device would have free in a process that has allocated nothing.
  static u64 freeBytesAtStart(u64 capacity);

  u64 freeBytes(u32 ordinal);
  u64 usedBytes(u32 ordinal);
  /// Every kind of memory is the host's, and MemoryKind::Device is the device's too. Throws
  /// Status::MemoryAllocation. `mapped` says that the bytes already have their addresses.
  void charge(u32 ordinal, MemoryKind kind, u64 bytes, bool mapped);
  void refund(u32 ordinal, MemoryKind kind, u64 bytes);

 private:
  u64 unpromised() const { return allowance_ - std::min(allowance_, promised_); }
  /// Asks the host what it can give. `mapped` bytes have addresses, and are not yet promised.
  void review(u64 mapped = 0);

  const AddressSpace& space_;
  const u64 capacity_;
  std::mutex mutex_;
  std::array<u64, Options::kMaxDevices> used_{};
  u64 promised_ = 0;
  u64 allowance_ = 0;  ///< The most that may be promised.
  u64 resident_ = 0, committedAtCount_ = 0;
  // The next review is due at this time, or when so much is promised.
  Clock::time_point reviewTime_;
  u64 reviewMark_ = 0;
};

}  // namespace margay::runtime
