// Finds deadlocks among clusters that spin on global memory, across all streams and devices.
#pragma once

#include "emulator/machine/fault.h"

namespace margay::runtime {

/// Stands for a cluster while it does nothing but spin. There is a deadlock once every task of the
/// process is such a cluster, and each has gone on spinning while every host thread slept.
class Spinner {
 public:
  explicit Spinner(machine::Waiter waiter);
  ~Spinner();
  Spinner(const Spinner&) = delete;
  Spinner& operator=(const Spinner&) = delete;

  /// Notes that the cluster's threads have gone round again. Throws machine::Fault on a deadlock.
  void lap();

 private:
  class Watch;

  const machine::Waiter waiter_;
  u64 laps_ = 0;  ///< In the watch's current period.
};

}  // namespace margay::runtime
