// The time that --timeout allows a launch.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "emulator/machine/fault.h"
#include "emulator/machine/launch.h"
#include "runtime/host/clock.h"

namespace margay::runtime {

class Device;

/// What a grid launches shares its deadline, and so do the kernels in a graph's loop. The time runs
/// from the first look at it. Any thread may call any member.
class Deadline final : public machine::Watchdog {
 public:
  /// Null if there is no timeout. `subject` names what is timed.
  static std::shared_ptr<Deadline> of(Device& device, const std::string& subject);

  Deadline(Device& device, std::string subject) : device_(device), subject_(std::move(subject)) {}

  bool expired() const override;
  /// Stops the device, and reports that `running` was under way. The report lists `waiters`.
  void enforce(const std::string& running, std::span<const machine::Waiter> waiters = {}) const;

 private:
  Device& device_;
  const std::string subject_;
  mutable std::atomic<Clock::time_point> end_{};
};

}  // namespace margay::runtime
