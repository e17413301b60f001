// The error that a faulting kernel leaves on its GPU, for all contexts.
#pragma once

#include <atomic>

#include "runtime/base/status.h"

namespace margay::runtime {

/// Calls see the error only once the host has waited for or asked about some work. Which call
/// fails first then does not depend on how fast the kernel ran.
class StickyError {
 public:
  /// Cancels all work. Returns whether this is the first error, which is the one that stays.
  bool raise(Status status) {
    Status none = Status::Success;
    const bool first = status_.compare_exchange_strong(none, status);
    cancelled_ = true;
    return first;
  }

  const std::atomic<bool>& cancelled() const { return cancelled_; }
  Status raised() const { return status_; }
  Status noticed() const { return noticed_; }
  void notice() {
    if (const Status status = status_; status != Status::Success) noticed_ = status;
  }

  /// Whether it is a kernel's fault, and not Margay's own ending of work that hung or was left at
  /// exit.
  bool isFault() const {
    const Status status = status_;
    return status != Status::Success && status != Status::LaunchTimeout &&
           status != Status::CudartUnloading;
  }

  void clear() {
    status_ = noticed_ = Status::Success;
    cancelled_ = false;
  }

 private:
  std::atomic<Status> status_ = Status::Success;
  std::atomic<Status> noticed_ = Status::Success;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace margay::runtime
