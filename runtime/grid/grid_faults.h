// Turns what a running grid throws into a report and the device's sticky error.
#pragma once

#include "emulator/machine/fault.h"
#include "runtime/base/status.h"
#include "runtime/grid/grid_plan.h"

namespace margay::runtime {

Status statusOf(machine::Fault::Kind kind);

/// Any thread may call any member.
class GridFaults {
 public:
  GridFaults(Device& device, const GridPlan& plan) : device_(device), plan_(plan) {}
  /// A timeout is reported here, when every cluster under way has said where it was.
  ~GridFaults();

  template <class Body>
  void guarded(Body body) noexcept {
    try {
      body();
    } catch (const std::exception& error) {
      record(error);
    }
  }

  /// Whether no more clusters should start.
  bool ended() const {
    return late_.load(std::memory_order_relaxed) || plan_.launch.cancelled->load();
  }

 private:
  void record(const std::exception& error);

  Device& device_;
  const GridPlan& plan_;
  std::atomic<bool> late_ = false;
  std::mutex mutex_;
  std::vector<machine::Waiter> waiters_;  ///< For each cluster that ran out of time.
};

}  // namespace margay::runtime
