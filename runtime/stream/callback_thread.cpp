#include "runtime/stream/callback_thread.h"

#include <optional>

#include "runtime/host/isolation.h"

namespace margay::runtime {
namespace {
constinit thread_local bool onCallbackThread = false;
}

CallbackThread::~CallbackThread() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    changed_.notify_one();
  }
  if (thread_.joinable()) thread_.join();
}

void CallbackThread::post(std::function<void()> function, Completion completion) {
  const std::lock_guard lock(mutex_);
  calls_.push_back({std::move(completion), std::move(function)});
  if (!thread_.joinable()) thread_ = startThread([this] { run(); });
  changed_.notify_one();
}

bool CallbackThread::isCurrent() { return onCallbackThread; }

void CallbackThread::run() {
  onCallbackThread = true;
  std::optional<Isolation> isolation(std::in_place);
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopping_ || !calls_.empty(); });
    if (calls_.empty()) return;
    const Call call = std::move(calls_.front());
    calls_.pop_front();
    lock.unlock();
    isolation.reset();
    call.function();
    isolation.emplace();
  }
}

}  // namespace margay::runtime
