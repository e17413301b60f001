// The clock that schedules work and times events.
#pragma once

#include <chrono>
#include <thread>

namespace margay::runtime {

using Clock = std::chrono::steady_clock;

/// Waits for `ready` without sleeping, since waking a thread takes longer than a small kernel.
/// Returns false after `patience`.
template <class Predicate>
bool spinUntil(Predicate ready, Clock::duration patience) {
  if (ready()) return true;
  for (const auto deadline = Clock::now() + patience; Clock::now() < deadline;) {
    std::this_thread::yield();
    if (ready()) return true;
  }
  return false;
}

}  // namespace margay::runtime
