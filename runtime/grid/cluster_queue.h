// The clusters of a grid that have not started, which workers take in order.
#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "emulator/base/scalars.h"

namespace margay::runtime {

struct Batch {
  u64 first = 0;
  u64 count = 0;
};

/// Any thread may call any member.
class ClusterQueue {
 public:
  explicit ClusterQueue(u64 total) : total_(total) {}

  /// At most `wanted` of the earliest clusters; none if all are taken.
  Batch take(u64 wanted) {
    if (anyReturned_) {
      const std::lock_guard lock(mutex_);
      if (!returned_.empty()) {
        const auto [first, count] = *returned_.begin();
        returned_.erase(first);
        if (count > 1) returned_.emplace(first + 1, count - 1);
        anyReturned_ = !returned_.empty();
        return {first, 1};
      }
    }
    const u64 first = std::min(next_.fetch_add(wanted, std::memory_order_relaxed), total_);
    return {first, std::min(wanted, total_ - first)};
  }

  /// Returns clusters that were taken and not started. They are handed out again one at a time.
  void giveBack(Batch batch) {
    if (batch.count == 0) return;
    const std::lock_guard lock(mutex_);
    returned_.emplace(batch.first, batch.count);
    anyReturned_ = true;
  }

  u64 total() const { return total_; }
  /// How many have never been taken.
  u64 fresh() const { return total_ - std::min(next_.load(std::memory_order_relaxed), total_); }
  bool empty() const { return fresh() == 0 && !anyReturned_; }

 private:
  const u64 total_;
  std::atomic<u64> next_ = 0;
  std::atomic<bool> anyReturned_ = false;
  std::mutex mutex_;
  std::map<u64, u64> returned_;
};

}  // namespace margay::runtime
