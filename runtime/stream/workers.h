// The threads that run grids and routines, and the queue from which they take turns.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "emulator/base/scalars.h"
#include "runtime/host/clock.h"
#include "thread_pool/thread_pool.h"

namespace margay::runtime {

class SeededWorker;

class Task {
 public:
  enum class Outcome : u8 {
    Done,
    Yielded,  ///< It has more to do, and lets others have a turn.
    Polling,  ///< It waits for tasks that may be getting on between their own polls.
    Stalled,  ///< It waits for the host or for another stream.
  };

  Task() { ++alive; }
  virtual ~Task() { --alive; }
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  /// How many there are, on all devices.
  static size_t count() { return alive; }
  /// Takes one turn, on any worker.
  virtual Outcome resume() noexcept = 0;

 private:
  static inline constinit std::atomic<size_t> alive = 0;
};

/// Tasks take turns, so all of them progress even on one worker. The threads are borrowed from TBB
/// while there is work.
class Workers {
 public:
  /// How long a task should run before it yields to others.
  static constexpr std::chrono::milliseconds kTurn{1};

  /// With a seed, a SeededWorker runs all tasks.
  explicit Workers(u32 count, std::optional<u64> seed = std::nullopt);
  /// Waits for all tasks.
  ~Workers();

  u32 count() const { return count_; }
  /// Null if there is no seed.
  SeededWorker* seeded() const { return seeded_.get(); }
  /// A task gets its first turn ahead of those with a higher number, as with stream priorities.
  void add(std::unique_ptr<Task> task, int priority);
  /// Whether some task is waiting for a turn.
  bool contended() const { return queued_.load(std::memory_order_relaxed) != 0; }
  /// Returns false if tasks are still running after `patience`.
  bool waitUntilIdle(Clock::duration patience);

 private:
  /// One for each priority of a stream. Tasks that have had a turn wait in the last.
  using Queues = std::array<std::deque<std::unique_ptr<Task>>, 6>;

  void push(std::unique_ptr<Task> task, int priority);
  std::unique_ptr<Task> pop();
  void work();

  const u32 count_;
  std::mutex mutex_;
  std::condition_variable idle_;
  Queues queues_;
  std::atomic<size_t> queued_ = 0;
  u32 borrowed_ = 0;  ///< Threads that are in `work`, or on their way.
  u32 busy_ = 0;      ///< Those of them that are running a task.
  std::unique_ptr<ThreadPool> pool_;
  std::unique_ptr<SeededWorker> seeded_;
};

}  // namespace margay::runtime
