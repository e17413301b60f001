// A lock for the few instructions that each launch spends in a table.
#pragma once

#include <atomic>
#include <thread>

namespace margay::runtime {

/// It takes one atomic instruction, where a mutex takes two and two calls.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace margay::runtime
