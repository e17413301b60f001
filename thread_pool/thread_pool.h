// Threads from a copy of oneTBB that is Margay's alone, in a module that is loaded when needed.
#pragma once

namespace margay {

class ThreadPool {
 public:
  virtual ~ThreadPool() = default;

  /// Has one of the threads call `function`. A thread that this starts inherits the caller's signal
  /// mask. Any thread may call it.
  virtual void enqueue(void (*function)(void*), void* argument) = 0;
};

/// The module's one symbol. The caller owns the pool, in which `threads` functions can run at once.
using MakeThreadPool = ThreadPool* (*)(int threads);
inline constexpr const char* kMakeThreadPool = "margay_make_thread_pool";

}  // namespace margay
