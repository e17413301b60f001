// The limits of a context that programs can ask for and set.
#pragma once

#include <atomic>

#include "runtime/config/specification.h"
#include "runtime/services/services.h"

namespace margay::runtime {

/// Numbered as in both APIs. The last three are the driver API's.
enum class Limit : int {
  StackSize,
  PrintfFifoSize,
  MallocHeapSize,
  DevRuntimeSyncDepth,
  DevRuntimePendingLaunchCount,
  MaxL2FetchGranularity,
  PersistingL2CacheSize,
  SharedMemorySize,
  CigEnabled,
  CigSharedMemoryFallbackEnabled,
};

/// Values are rounded and refused as an H100's driver does it. Any thread may call any member, and
/// those that fail throw Error.
class Limits {
 public:
  static constexpr u64 kMaxStackBytes = u64{512} << 10;

  /// A percentage of the L2 cache replaces the default of PersistingL2CacheSize.
  Limits(const Specification& device, Services& services, std::optional<u32> persistingPercentage);

  u64 get(Limit limit) const;
  void set(Limit limit, u64 value);
  /// Raises the limit on the stack to what a kernel needs, as a launch does, and returns the limit.
  u32 reserveStack(u32 bytes);
  void reset();

 private:
  size_t indexOf(Limit limit) const;
  u64 settle(Limit limit, u64 value) const;
  u64 persistingStep() const;

  const Specification& device_;
  Services& services_;
  const std::optional<u32> persistingPercentage_;
  std::array<std::atomic<u64>, static_cast<size_t>(Limit::CigEnabled) + 1> values_;
};

}  // namespace margay::runtime
