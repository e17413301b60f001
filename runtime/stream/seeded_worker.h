// The one thread that does all of a process's device work under --seed.
#pragma once

#include <thread>
#include <vector>

#include "emulator/machine/shuffling.h"
#include "runtime/stream/timeline.h"
#include "runtime/stream/workers.h"

namespace margay::runtime {

class CallbackThread;

/// It gives turns to tasks picked at random. How far they have got when the host adds the next must
/// not depend on timing, so they run only while the host waits for them or asks about them. A host
/// that does neither for long may be watching memory instead, and then they run freely.
class SeededWorker {
 public:
  /// While one exists, tasks run until its work has finished. It does nothing without a seed.
  class Demand {
   public:
    explicit Demand(const QueuedWork& work);
    ~Demand();
    Demand(const Demand&) = delete;

   private:
    const QueuedWork* work_ = nullptr;
  };

  explicit SeededWorker(u64 seed);
  /// Waits for all tasks.
  ~SeededWorker();

  void add(std::unique_ptr<Task> task);
  /// Calls a host function in a task's turn, so that it ends at a repeatable moment too.
  void addHostFunction(CallbackThread& thread, std::function<void()> function,
                       Completion completion);
  /// Gives the tasks some turns, and more each time that the host asks again.
  void answerQuery();
  /// Lets the tasks run from now on. Returns false if some are left after `patience`.
  bool finish(Clock::duration patience);

  // These are for tasks.
  machine::CountingClock& clock() { return clock_; }
  /// The time, less that for which the tasks have been held back.
  Clock::time_point now() const { return Clock::now() - held_.load(); }

 private:
  bool mayRun() const;
  void holdBack(std::unique_lock<std::mutex>& lock);
  void takeTurn(std::unique_lock<std::mutex>& lock);
  void work();

  machine::Random random_;
  machine::CountingClock clock_;
  std::vector<std::unique_ptr<Task>> tasks_;  ///< The one that is taking its turn is null.
  u64 credit_ = 0, nextCredit_ = 1;           ///< Turns that queries have granted.
  u64 stalls_ = 0;                            ///< Turns in a row that did nothing.
  Clock::duration patience_;
  std::optional<u64> freedAt_;  ///< While tasks run freely, how many calls the host had made.
  bool stopping_ = false;
  std::atomic<Clock::duration> held_{};
  std::thread thread_;
};

}  // namespace margay::runtime
