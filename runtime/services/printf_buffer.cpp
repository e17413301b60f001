#include "runtime/services/printf_buffer.h"

#include <fmt/core.h>

#include <cstdio>
#include <memory>
#include <utility>

#include "runtime/base/status.h"
#include "runtime/host/isolation.h"

namespace margay::runtime {
namespace {

constexpr std::chrono::milliseconds kQuietTime{100};
/// A thread of a GPU takes about that time for this many calls, so the driver has emptied the ring.
constexpr u32 kCallsWhileEmptied = 1024;
/// Past this, output is written early.
constexpr size_t kMaxTextBytes = size_t{16} << 20;
constexpr u64 kHeaderBytes = 16;
/// Long enough for another thread to finish a call that writes to stdout.
constexpr std::chrono::milliseconds kLockPatience{500}, kLockRetry{1};

using StreamLock = std::unique_ptr<std::FILE, decltype([](std::FILE* file) { funlockfile(file); })>;

}  // namespace

PrintfBuffer::~PrintfBuffer() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (timer_.joinable()) timer_.join();
}

void PrintfBuffer::setCapacity(u64 bytes) {
  require(!fixed_);
  const std::lock_guard lock(mutex_);
  capacity_ = bytes;
}

void PrintfBuffer::reset() {
  fixed_ = false;
  setCapacity(kDefaultBytes);
}

void PrintfBuffer::add(const Thread& thread, std::string text, u64 bytes) {
  bytes = alignUp(kHeaderBytes + bytes, kSlotBytes);
  const std::lock_guard lock(mutex_);
  while (!ring_.empty() && ringBytes_ + bytes > capacity_) dropOldest();
  ringBytes_ += bytes;
  textBytes_ += text.size();
  ring_.push_back({thread, std::move(text), bytes});
  ++calls_;
  if (!waiting_.exchange(true) && timed_) {
    if (!timer_.joinable()) timer_ = startThread([this] { flushWhenQuiet(); });
    changed_.notify_one();
  }
  if (++callsInRing_[thread] == kCallsWhileEmptied) keepLocked();
  if (kept_.size() + textBytes_ > kMaxTextBytes) tryFlushLocked();
}

void PrintfBuffer::dropOldest() {
  if (!std::exchange(overflowed_, true)) {
    report(
        fmt::format("device printf has filled its buffer of {} bytes, so its oldest output is "
                    "lost, as on a GPU\n"
                    "  Raise cudaLimitPrintfFifoSize: each call takes {} bytes or more.",
                    capacity_, kSlotBytes));
  }
  const Call& call = ring_.front();
  ringBytes_ -= call.bytes;
  textBytes_ -= call.text.size();
  if (--callsInRing_[call.thread] == 0) callsInRing_.erase(call.thread);
  ring_.pop_front();
}

void PrintfBuffer::keep() {
  if (!waiting_) return;
  const std::lock_guard lock(mutex_);
  keepLocked();
}

void PrintfBuffer::keepLocked() {
  for (const Call& call : ring_) kept_ += call.text;
  ring_.clear();
  callsInRing_.clear();
  ringBytes_ = textBytes_ = 0;
}

void PrintfBuffer::flush() {
  if (!waiting_) return;
  flockfile(stdout);
  const StreamLock stream(stdout);
  const std::lock_guard lock(mutex_);
  flushLocked();
}

void PrintfBuffer::tryFlush() {
  for (auto left = kLockPatience; waiting_ && left.count() > 0; left -= kLockRetry) {
    if (const std::lock_guard lock(mutex_); tryFlushLocked()) return;
    std::this_thread::sleep_for(kLockRetry);
  }
}

bool PrintfBuffer::tryFlushLocked() {
  if (ftrylockfile(stdout) != 0) return false;
  const StreamLock stream(stdout);
  flushLocked();
  return true;
}

void PrintfBuffer::flushLocked() {
  keepLocked();
  std::fwrite(kept_.data(), 1, kept_.size(), stdout);
  std::fflush(stdout);
  kept_.clear();
  waiting_ = false;
}

/// It waits for the calls to stop, so that what a full ring loses does not depend on Margay's
/// speed.
void PrintfBuffer::flushWhenQuiet() {
  const Isolation isolation;
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return stopping_ || waiting_; });
    const u64 calls = calls_, ended = endedHolds;
    if (changed_.wait_for(lock, kQuietTime, [this] { return stopping_; })) return;
    const bool held = holds != 0 || endedHolds != ended;
    if (waiting_ && calls_ == calls && (!held || waits_ != 0)) tryFlushLocked();
  }
}

}  // namespace margay::runtime
