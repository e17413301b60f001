#include "emulator/machine/schedule/local_memory.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

namespace margay::machine {
namespace {

constexpr size_t kMostOwnBytes = size_t{256} << 10;
constexpr size_t kPooledBytesPerCpu = size_t{128} << 20, kMostPooledBytes = size_t{2} << 30;

class Pool {
 public:
  /// The most recently used pages that are large enough. Failing that it is others, whose place the
  /// larger ones then take.
  std::unique_ptr<Pages> take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<Pages>();
    auto chosen = std::ranges::find_if(idle_, [&](const auto& p) { return p->size() >= bytes; });
    if (chosen == idle_.end()) --chosen;
    std::unique_ptr<Pages> pages = std::move(*chosen);
    idle_.erase(chosen);
    bytes_ -= pages->size();
    return pages;
  }

  void give(std::unique_ptr<Pages> pages) {
    if (pages->size() > budget_) return;
    std::vector<std::unique_ptr<Pages>> dropped;  // They are unmapped outside the lock.
    const std::lock_guard lock(mutex_);
    idle_.push_front(std::move(pages));
    for (bytes_ += idle_.front()->size(); bytes_ > budget_; idle_.pop_back())
      bytes_ -= dropped.emplace_back(std::move(idle_.back()))->size();
  }

 private:
  const size_t budget_ = std::clamp(kPooledBytesPerCpu * std::thread::hardware_concurrency(),
                                    kPooledBytesPerCpu, kMostPooledBytes);
  std::mutex mutex_;
  std::deque<std::unique_ptr<Pages>> idle_;  ///< The most recently used first.
  size_t bytes_ = 0;
};

Pool& pool() {
  static Pool& pool = *new Pool;  // Kernels may still run while the program exits.
  return pool;
}

}  // namespace

std::byte* LocalMemory::take(size_t bytes) {
  if (bytes > kMostOwnBytes && !borrowed_) borrowed_ = pool().take(bytes);
  Pages& pages = borrowed_ ? *borrowed_ : own_;
  pages.reserve(bytes);
  return pages.data();
}

void LocalMemory::returnToPool() { pool().give(std::move(borrowed_)); }

}  // namespace margay::machine
