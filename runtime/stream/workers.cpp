#include "runtime/stream/workers.h"

#include <algorithm>
#include <optional>

#include "runtime/host/isolation.h"
#include "runtime/host/thread_pools.h"
#include "runtime/stream/seeded_worker.h"
#include "runtime/stream/timeline.h"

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

void Workers::push(std::unique_ptr<Task> task, int priority) {
  static_assert(std::tuple_size_v<Queues> == 1 - Stream::kHighestPriority);
  const int rank = Stream::clampPriority(priority) - Stream::kHighestPriority;
  queues_[static_cast<size_t>(rank)].push_back(std::move(task));
  queued_.store(queued_ + 1, std::memory_order_relaxed);
}

std::unique_ptr<Task> Workers::pop() {
  auto& queue = *std::ranges::find_if(queues_, [](const auto& each) { return !each.empty(); });
  std::unique_ptr<Task> task = std::move(queue.front());
  queue.pop_front();
  queued_.store(queued_ - 1, std::memory_order_relaxed);
  return task;
}

void Workers::add(std::unique_ptr<Task> task, int priority) {
  if (seeded_) return seeded_->add(std::move(task));
  {
    const std::lock_guard lock(mutex_);
    push(std::move(task), priority);
    if (queued_ <= borrowed_ - busy_ || borrowed_ == count_) return;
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
    if (!contended()) {
      lock.unlock();
      const bool seen = spinUntil([this] { return contended(); }, kLinger);
      lock.lock();
      if (seen || contended()) continue;
      if (--borrowed_ == 0) idle_.notify_all();
      return;
    }
    std::unique_ptr<Task> task = pop();
    ++busy_;
    lock.unlock();

    const Task::Outcome outcome = task->resume();
    if (outcome == Task::Outcome::Done) task.reset();
    backoff.record(outcome);
    if (backoff.due(queued_.load(std::memory_order_relaxed) + 1)) backoff.pause();

    lock.lock();
    --busy_;
    if (task) push(std::move(task), 0);
  }
}

}  // namespace margay::runtime
