// The thread that runs a program's host functions, which may block and so get no worker.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "runtime/stream/timeline.h"

namespace margay::runtime {

/// Runs functions one at a time, in order. The thread starts with the first of them.
class CallbackThread {
 public:
  ~CallbackThread();

  void post(std::function<void()> function, Completion completion);
  /// Whether the caller is such a thread, on which waiting for the device could never end.
  static bool isCurrent();

 private:
  struct Call {
    Completion completion;
    std::function<void()> function;
  };

  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Call> calls_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace margay::runtime
