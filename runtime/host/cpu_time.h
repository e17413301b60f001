// How much of the CPUs' time a thread or the process has had.
#pragma once

#include <ctime>

#include "runtime/host/clock.h"

namespace margay::runtime {

/// Each reading is a system call.
inline Clock::duration cpuTime(clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace margay::runtime
