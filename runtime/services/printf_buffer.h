// What kernels have printed, until it goes to the program's standard output.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "emulator/base/scalars.h"

namespace margay::runtime {

/// A GPU's is a ring, which its driver empties at synchronisations and every 0.1 s. Any thread may
/// call any member.
class PrintfBuffer {
 public:
  static constexpr u64 kDefaultBytes = 8650752;
  /// A call takes a whole number of these.
  static constexpr u64 kSlotBytes = 256;

  /// The indices of a block and of a thread in it.
  using Thread = std::array<u32, 6>;

  /// While one lasts, no output is written for its age. Compiling, running and copying take Margay
  /// far longer than a GPU, and so must not move a kernel's lines ahead of the host's.
  class Hold {
   public:
    Hold() { ++holds; }
    ~Hold() {
      ++endedHolds;
      --holds;
    }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;

    static void forGood() { ++holds; }
  };

  /// A host thread's wait that ends in `flush`. What is written during one would come before that
  /// thread's next line anyway, so it lifts the holds, and a long kernel's progress can be seen.
  class Wait {
   public:
    explicit Wait(PrintfBuffer& buffer) : buffer_(buffer) { ++buffer_.waits_; }
    ~Wait() { --buffer_.waits_; }
    Wait(const Wait&) = delete;
    Wait& operator=(const Wait&) = delete;

   private:
    PrintfBuffer& buffer_;
  };

  /// Unless `timed`, output waits for `flush`.
  explicit PrintfBuffer(bool timed) : timed_(timed) {}
  ~PrintfBuffer();

  /// Throws Status::InvalidValue once a kernel that can print has been launched.
  void setCapacity(u64 bytes);
  void fixCapacity() { fixed_.store(true, std::memory_order_relaxed); }
  void reset();

  /// Later calls do not overwrite what is there now.
  void keep();
  /// `bytes` is the room that the call's arguments take.
  void add(const Thread& thread, std::string text, u64 bytes);
  void flush();
  /// For Margay's own threads. The program may hold stdout's lock while it waits for them, so they
  /// leave the output for later if that stays locked.
  void tryFlush();

 private:
  struct Call {
    Thread thread;
    std::string text;
    u64 bytes;
  };

  void dropOldest();
  void keepLocked();
  void flushLocked();
  bool tryFlushLocked();
  void flushWhenQuiet();

  static inline constinit std::atomic<u64> holds = 0, endedHolds = 0;

  const bool timed_;
  std::atomic<bool> fixed_ = false;
  std::atomic<bool> waiting_ = false;  ///< Whether there is output.
  std::atomic<u32> waits_ = 0;
  std::mutex mutex_;  ///< Its holder never waits for the lock of stdout.
  u64 capacity_ = kDefaultBytes;
  std::string kept_;
  std::deque<Call> ring_;
  u64 ringBytes_ = 0, textBytes_ = 0;
  std::map<Thread, u32> callsInRing_;
  u64 calls_ = 0;  ///< Ever.
  bool overflowed_ = false;
  bool stopping_ = false;
  std::condition_variable changed_;
  std::thread timer_;
};

}  // namespace margay::runtime
