// The places on a device's SMs that a grid's resident clusters hold.
#pragma once

#include <list>
#include <mutex>

#include "runtime/grid/grid_plan.h"

namespace margay::runtime {

/// Programs index scratch memory by %smid, and count on two things: that a large grid reaches every
/// SM, and that no SM has more blocks at once than its occupancy. So every slot is used before any
/// is used again, and by one cluster at a time. Any thread may call any member.
class SmSlots {
 public:
  explicit SmSlots(const GridPlan& plan)
      : count_(plan.residentClusters), visible_(plan.kernel->readsSmId()) {}

  /// Has a bound runner run some clusters, each in a slot of its own if the kernel can tell.
  void run(machine::Runner& runner, const machine::Launch& launch, machine::Parking& parking,
           u64 first, u64 count) {
    if (!visible_) return runner.run(first, count);
    for (u64 cluster = first; cluster - first < count; ++cluster) {
      const u32 slot = take();
      runner.unbind();
      runner.bind(launch, parking, slot);
      runner.run(cluster, 1);
      give(slot);
    }
  }

 private:
  u32 take() {
    const std::lock_guard lock(mutex_);
    if (used_ < count_ || vacant_.empty()) return used_++;
    const u32 slot = vacant_.front();
    vacant_.pop_front();
    return slot;
  }

  void give(u32 slot) {
    const std::lock_guard lock(mutex_);
    vacant_.push_back(slot);
  }

  const u64 count_;
  const bool visible_;
  std::mutex mutex_;
  u32 used_ = 0;
  std::list<u32> vacant_;  ///< An empty deque would cost every launch an allocation.
};

}  // namespace margay::runtime
