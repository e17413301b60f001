#include "runtime/host/background_thread.h"

#include <system_error>

#include "runtime/host/isolation.h"

namespace margay::runtime {

BackgroundThread::~BackgroundThread() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    changed_.notify_one();
  }
  if (thread_.joinable()) thread_.join();
}

void BackgroundThread::post(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  try {
    if (!thread_.joinable()) thread_ = startThread([this] { run(); });
  } catch (const std::system_error&) {
    return;
  }
  jobs_.push_back(std::move(job));
  changed_.notify_one();
}

void BackgroundThread::run() {
  const Isolation isolation;
  for (;;) {
    std::unique_lock lock(mutex_);
    // With a timeout, the watch for deadlocks would take this thread for one that may yet write.
    changed_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
  }
}

}  // namespace margay::runtime
