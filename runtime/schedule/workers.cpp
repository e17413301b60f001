#include "runtime/schedule/workers.h"

#include <algorithm>
#include <optional>

#include "runtime/host/isolation.h"
#include "runtime/host/thread_pools.h"
#include "runtime/schedule/seeded_worker.h"

namespace margay::runtime {
namespace {

using namespace std::chrono_literals;

/// How long a worker looks for more before it returns to TBB: the gap between two launches.
constexpr auto kLinger = 200us;

/// Gives up the CPU when a worker has gone round the queue and found only tasks that wait.
class Backoff {
 public:
  void record(Task::Outcome outcome) {
    const bool stalled = outcome == Task::Outcome::Stalled;
    waits_ = stalled || outcome == Task::Outcome::Polling ? waits_ + 1 : 0;
    if (!stalled) {
      stalledSince_.reset();
    } else if (!stalledSince_) {
      stalledSince_ = Clock::now();
    }
  }

  bool due(size_t queued) const { return waits_ != 0 && waits_ >= queued; }

  void pause() {
    waits_ = 0;
    if (stalledSince_ && Clock::now() - *stalledSince_ > kEagerness) {
      std::this_thread::sleep_for(kNap);
    } else {
      std::this_thread::yield();
    }
  }

 private:
  static constexpr auto kEagerness = 5ms;
  static constexpr auto kNap = 50us;

  size_t waits_ = 0;
  std::optional<Clock::time_point> stalledSince_;
};

}  // namespace

Workers::Workers(u32 count, std::optional<u64> seed)
    : count_(count),
      pool_(makeThreadPool(count)),
      seeded_(seed ? std::make_unique<SeededWorker>(*seed) : nullptr) {}

Workers::~Workers() {
  if (seeded_) seeded_->finish(std::chrono::years(1));
  std::unique_lock lock(mutex_);
  idle_.wait(lock, [this] { return borrowed_ == 0; });
}

bool Workers::waitUntilIdle(Clock::duration patience) {
  if (seeded_) return seeded_->finish(patience);
  std::unique_lock lock(mutex_);
  return idle_.wait_for(lock, patience, [this] { return borrowed_ == 0; });
}

void Workers::add(std::unique_ptr<Task> task, int priority) {
  if (seeded_) return seeded_->add(std::move(task));
  {
    const std::lock_guard lock(mutex_);
    // No priority is lower than the usual one, and a grid may have thousands of tasks queued.
    const auto lower = [&](const Entry& entry) { return entry.priority > priority; };
    const auto place = priority == 0 ? queue_.end() : std::ranges::find_if(queue_, lower);
    queue_.insert(place, {std::move(task), priority});
    queued_.store(queue_.size(), std::memory_order_relaxed);
    if (queue_.size() <= borrowed_ - busy_ || borrowed_ == count_) return;
    ++borrowed_;
  }
  const BlockedSignals blocked;
  pool_->enqueue([](void* self) { static_cast<Workers*>(self)->work(); }, this);
}

void Workers::work() {
  const Isolation isolation;
  Backoff backoff;
  std::unique_lock lock(mutex_);
  for (;;) {
    if (queue_.empty()) {
      lock.unlock();
      const bool seen = spinUntil([this] { return contended(); }, kLinger);
      lock.lock();
      if (seen || !queue_.empty()) continue;
      if (--borrowed_ == 0) idle_.notify_all();
      return;
    }
    Entry entry = std::move(queue_.front());
    queue_.pop_front();
    queued_.store(queue_.size(), std::memory_order_relaxed);
    ++busy_;
    lock.unlock();

    const Task::Outcome outcome = entry.task->resume();
    if (outcome == Task::Outcome::Done) entry.task.reset();
    backoff.record(outcome);
    if (backoff.due(queued_.load(std::memory_order_relaxed) + 1)) backoff.pause();

    lock.lock();
    --busy_;
    if (entry.task) queue_.push_back(std::move(entry));
  }
}

}  // namespace margay::runtime
