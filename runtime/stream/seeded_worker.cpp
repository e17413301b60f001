#include "runtime/stream/seeded_worker.h"

#include <algorithm>
#include <future>
#include <utility>

#include "runtime/host/host_threads.h"
#include "runtime/host/isolation.h"
#include "runtime/stream/callback_thread.h"

namespace margay::runtime {
namespace {

using namespace std::chrono_literals;

/// How much of its own time the host may spend elsewhere while tasks are held back. It halves each
/// time that it runs out, so that a program which watches memory loses twice this at most.
constexpr Clock::duration kPatience = 1s;
constexpr Clock::duration kLookInterval = 10ms;
constexpr u64 kMostCredit = 1024;
constexpr u64 kStallsBeforeNaps = 4096;
constexpr auto kNap = 50us;

/// What the host has asked for. It is the process's, since a wait names no device.
struct Host {
  std::mutex mutex;  ///< Guards the workers' members too.
  std::condition_variable changed, turnEnded;
  std::vector<const QueuedWork*> demands;
  u64 calls = 0;  ///< Waits and queries so far.
  u64 turnsBegun = 0, turnsEnded = 0;
};

/// Never destroyed: threads may wait while the program exits.
Host& host() {
  static Host& instance = *new Host;
  return instance;
}

constinit std::atomic<u32> workerCount = 0;

class HostFunction final : public Task {
 public:
  HostFunction(CallbackThread& thread, std::function<void()> function, Completion completion)
      : completion_(std::move(completion)), thread_(thread), function_(std::move(function)) {}

  Outcome resume() noexcept override {
    // It may be waiting for other tasks, so they are not kept waiting for ever.
    Clock::duration patience{};
    if (!result_.valid()) {
      const auto call = std::make_shared<std::packaged_task<void()>>(std::move(function_));
      result_ = call->get_future();
      thread_.post([call] { (*call)(); }, {});
      patience = kPatience;
    }
    return result_.wait_for(patience) == std::future_status::ready ? Outcome::Done
                                                                   : Outcome::Stalled;
  }

 private:
  Completion completion_;
  CallbackThread& thread_;
  std::function<void()> function_;
  std::future<void> result_;
};

}  // namespace

SeededWorker::Demand::Demand(const QueuedWork& work) {
  if (workerCount.load(std::memory_order_relaxed) == 0) return;
  const std::lock_guard lock(host().mutex);
  host().demands.push_back(work_ = &work);
  ++host().calls;
  host().changed.notify_all();
}

SeededWorker::Demand::~Demand() {
  if (work_ == nullptr) return;
  std::unique_lock lock(host().mutex);
  host().demands.erase(std::ranges::find(host().demands, work_));
  // The turn that finished the work may still be starting those that follow it.
  const u64 begun = host().turnsBegun;
  host().turnEnded.wait(lock, [&] { return host().turnsEnded >= begun; });
}

SeededWorker::SeededWorker(u64 seed)
    : random_(seed), patience_(kPatience), thread_(startThread([this] { work(); })) {
  ++workerCount;
}

SeededWorker::~SeededWorker() {
  {
    const std::lock_guard lock(host().mutex);
    stopping_ = true;
    host().changed.notify_all();
  }
  thread_.join();
  --workerCount;
}

void SeededWorker::add(std::unique_ptr<Task> task) {
  const std::lock_guard lock(host().mutex);
  tasks_.push_back(std::move(task));
  if (tasks_.size() == 1) host().changed.notify_all();
}

void SeededWorker::addHostFunction(CallbackThread& thread, std::function<void()> function,
                                   Completion completion) {
  add(std::make_unique<HostFunction>(thread, std::move(function), std::move(completion)));
}

void SeededWorker::answerQuery() {
  std::unique_lock lock(host().mutex);
  ++host().calls;
  if (tasks_.empty()) return;
  credit_ = std::exchange(nextCredit_, std::min(2 * nextCredit_, kMostCredit));
  host().changed.notify_all();
  host().turnEnded.wait(lock, [this] { return credit_ == 0; });
}

bool SeededWorker::finish(Clock::duration patience) {
  std::unique_lock lock(host().mutex);
  patience_ = {};
  host().changed.notify_all();
  return host().turnEnded.wait_for(lock, patience, [this] { return tasks_.empty(); });
}

bool SeededWorker::mayRun() const {
  return stopping_ || credit_ != 0 || patience_ < kLookInterval || freedAt_ == host().calls ||
         !std::ranges::all_of(host().demands, &QueuedWork::finished);
}

void SeededWorker::holdBack(std::unique_lock<std::mutex>& lock) {
  const Clock::time_point start = Clock::now();
  HostStopwatch absence;
  for (u64 calls = host().calls;
       !host().changed.wait_for(lock, kLookInterval, [this] { return mayRun(); });) {
    if (std::exchange(calls, host().calls) != host().calls) absence = {};
    if (absence.read() < patience_) continue;
    patience_ /= 2;
    freedAt_ = calls;
  }
  held_ = held_.load() + (Clock::now() - start);
}

void SeededWorker::takeTurn(std::unique_lock<std::mutex>& lock) {
  // A lone task draws no random numbers, so how long it spun has no bearing on later orders.
  const size_t index = tasks_.size() == 1 ? 0 : random_.below(tasks_.size());
  std::unique_ptr<Task> task = std::move(tasks_[index]);
  ++host().turnsBegun;
  lock.unlock();
  const Task::Outcome outcome = task->resume();
  if (outcome == Task::Outcome::Done) task.reset();
  stalls_ = outcome == Task::Outcome::Stalled ? stalls_ + 1 : 0;
  if (stalls_ > kStallsBeforeNaps) std::this_thread::sleep_for(kNap);
  lock.lock();
  tasks_[index] = std::move(task);
  if (!tasks_[index]) tasks_.erase(tasks_.begin() + static_cast<std::ptrdiff_t>(index));
  // More turns are of little use to a task that waits, perhaps for the host.
  const bool waits = outcome == Task::Outcome::Polling || outcome == Task::Outcome::Stalled;
  if (credit_ != 0) credit_ = waits ? credit_ / 2 : credit_ - 1;
  if (tasks_.empty()) {
    credit_ = 0;
    nextCredit_ = 1;
    freedAt_.reset();
  }
  ++host().turnsEnded;
  if (credit_ == 0) host().turnEnded.notify_all();
}

void SeededWorker::work() {
  const Isolation isolation;
  std::unique_lock lock(host().mutex);
  for (;;) {
    host().changed.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    if (!mayRun()) holdBack(lock);
    takeTurn(lock);
  }
}

}  // namespace margay::runtime
