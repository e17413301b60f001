// What all the grids that one device's kernels launch have in common.
#pragma once

#include "runtime/memory/memory.h"
#include "runtime/stream/timeline.h"

namespace margay::runtime {

/// Any thread may call any member.
class ChildGrids {
 public:
  /// How many launches may be unfinished in all, unless the program's limit is higher.
  static constexpr u64 kMaxPending = u64{1} << 18;

  explicit ChildGrids(Memory& memory) : memory_(memory) {}

  /// A launch is unfinished while the result is held. This only bounds the memory that they take:
  /// PendingLaunches applies the program's `limit`. Throws Status::LaunchPendingCountExceeded.
  std::shared_ptr<const void> admit(u64 limit);
  /// A GPU's cudaMemsetAsync in device code writes zeros, whatever the value. This says so once.
  void reportIgnoredValue();
  /// Runs a grid's starter when one of the places for running grids is free.
  WorkRef run(const Timeline& timeline, Starter grid);
  /// The address of a copy in device memory, for text that never changes.
  DevicePtr deviceString(const char* text);
  void clear();

 private:
  /// As many as a GPU runs at once.
  static constexpr size_t kConcurrentGrids = 128;

  Memory& memory_;
  std::atomic<u64> pending_ = 0;
  std::atomic_flag reportedValue_;
  std::mutex mutex_;
  std::array<WorkRef, kConcurrentGrids> places_;
  size_t nextPlace_ = 0;
  std::map<const char*, InternalMemory> strings_;
};

}  // namespace margay::runtime
