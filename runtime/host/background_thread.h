// A thread for jobs that only save time, so that nothing need wait for them.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace margay::runtime {

/// Runs jobs one at a time, in order. The thread starts with the first of them, and a process may
/// exit in the middle of one. Any thread may call any member.
class BackgroundThread {
 public:
  /// Drops the jobs that have not begun, and waits for the one that has.
  ~BackgroundThread();

  /// The job must not throw. It is dropped if the process can have no more threads.
  void post(std::function<void()> job);

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace margay::runtime
