// Tells whether the process's threads can still act of their own accord.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <set>
#include <string>

#include "runtime/host/clock.h"

namespace margay::runtime {

/// For each thread, the kernel's counts of how often it has stopped running.
using Sleepers = std::map<pid_t, std::string>;

/// Every thread but those `excepted`, provided that each sleeps, with no timeout, until another
/// thread of the process wakes it. Two equal answers mean that none of them ran in between.
std::optional<Sleepers> findSleepers(const std::set<pid_t>& excepted);

/// Measures time as the process's other threads have it: not while they only wait for a CPU. It is
/// as exact as its readings are frequent.
class HostStopwatch {
 public:
  HostStopwatch();
  Clock::duration read();

 private:
  Clock::time_point wall_ = Clock::now();
  Clock::duration cpu_, total_{};
};

}  // namespace margay::runtime
