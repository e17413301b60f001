// Keeps what a program has set for its threads apart from Margay's code.
#pragma once

#include <csignal>
#include <thread>

#include "emulator/machine/x86/float_mode.h"

namespace margay::runtime {

/// All of Margay's code runs inside one, and none of the program's. While it lasts the thread has
/// the default float mode, and at its end the mode and the exception flags are as they were.
/// ThreadSanitizer, which sees Margay's calls of libc but not its atomics, ignores the thread.
class Isolation {
 public:
  Isolation();
  ~Isolation();
  Isolation(const Isolation&) = delete;
  Isolation& operator=(const Isolation&) = delete;

  /// Tells ThreadSanitizer that what the calling thread has done comes before whatever a thread
  /// does after its next Isolation.
  static void publish();

 private:
  machine::DefaultFloatMode floatMode_;
};

/// A thread that starts while one lasts never takes a signal that is meant for the program. Only
/// those of its own faults stay open.
class BlockedSignals {
 public:
  BlockedSignals();
  ~BlockedSignals();
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  sigset_t before_{};
};

template <class Body>
std::thread startThread(Body body) {
  const BlockedSignals blocked;
  return std::thread(std::move(body));
}

}  // namespace margay::runtime
