// Which launches of one grid meet cudaLimitDevRuntimePendingLaunchCount.
#pragma once

#include <set>

#include "runtime/grid/grid_plan.h"

namespace margay::runtime {

/// On a GPU that mostly depends on timing. This counts only launches that a GPU cannot have
/// finished, so how far Margay has got with the children does not matter. Any worker may call it.
class PendingLaunches {
 public:
  /// Identifies a block or a thread of the grid.
  using GridIndex = std::array<u32, 6>;
  /// A stream's handle, and the block if it is a block's own.
  using Queue = std::pair<u64, GridIndex>;

  struct Launch {
    GridIndex thread;
    bool tail;
    std::optional<Queue> queue;  ///< Nothing if no later launch waits for it.
  };

  /// `depth` is how many of the grid and its unfinished ancestors were launched by the device.
  PendingLaunches(const DeviceKernel& parent, u64 depth) : parent_(parent), depth_(depth) {}

  /// Returns the child's depth, or throws Status::LaunchPendingCountExceeded. It may watch the
  /// child through its plan, and may let other grids run, so the caller must hold no lock.
  u64 admit(const Launch& launch, GridPlan& child, u64 limit);

 private:
  bool launchesAtOnce();
  void checkQueue(std::unique_lock<std::mutex>& lock, u64 room);

  const DeviceKernel& parent_;
  const u64 depth_;
  std::mutex mutex_;
  u64 tails_ = 0;
  std::set<GridIndex> launchers_;  ///< The threads that have launched, all at about one time.
  std::optional<bool> hasBarrier_;
  /// The first child that may poll: its queue, and the launches there from it on.
  std::optional<Queue> watchedQueue_;
  u64 queued_ = 0;
  std::weak_ptr<PollCount> watched_;
  bool watchedReadsClock_ = false;
  bool stuck_ = false;
};

}  // namespace margay::runtime
