#include "runtime/calls/values.h"

#include <fmt/core.h>

#include <utility>

#include "emulator/machine/fault.h"
#include "runtime/device/deadline.h"
#include "runtime/device/system.h"
#include "runtime/stream/deadlock_watch.h"
#include "runtime/stream/worker_tasks.h"

namespace margay::runtime {
namespace {

constexpr const char* kSubject = "a stream's wait for a value";

class ValueWait {
 public:
  ValueWait(Device& device, DevicePtr address, bool shared, std::function<bool()> holds)
      : device_(device), address_(address), shared_(shared), holds_(std::move(holds)) {}

  /// Returns whether the wait is over.
  bool poll() {
    const bool over = holds_() || isHopeless();
    if (over) spinner_.reset();
    return over;
  }

 private:
  std::string place() const { return fmt::format("\n  cuStreamWaitValue polls {:#x}", address_); }

  bool isHopeless() {
    if (deadline_ && deadline_->expired()) {
      deadline_->enforce(kSubject, place());
      return true;
    }
    // The first poll comes before there is a task, and the watch counts on one for each spinner.
    if (shared_ || !std::exchange(polled_, true)) return false;
    try {
      if (!spinner_) spinner_.emplace(kSubject, place());
      spinner_->lap();
      return false;
    } catch (const machine::Fault& fault) {
      device_.system().stopHung(device_, fault.what());
      return true;
    }
  }

  Device& device_;
  const DevicePtr address_;
  const bool shared_;
  const std::function<bool()> holds_;
  const std::shared_ptr<Deadline> deadline_ = Deadline::of(device_, kSubject);
  bool polled_ = false;
  std::optional<Spinner> spinner_;
};

}  // namespace

Starter waitForValueStarter(Device& device, DevicePtr address, bool shared,
                            std::function<bool()> holds) {
  const auto wait = std::make_shared<ValueWait>(device, address, shared, std::move(holds));
  return pollStarter(device.workers(), device.stickyError().cancelled(),
                     [wait] { return wait->poll(); });
}

}  // namespace margay::runtime
