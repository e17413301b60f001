// What a launch needs in order to run in a random order that a seed repeats.
#pragma once

#include <chrono>

#include "emulator/base/scalars.h"

namespace margay::machine {

/// Pseudo-random numbers that are the same with every compiler and library: SplitMix64.
class Random {
 public:
  explicit Random(u64 seed = 0) : state_(seed) {}

  u64 next() {
    u64 bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }
  u64 below(u64 bound) { return next() % bound; }
  /// From 1 to 2^`mostBits`, with each power of two about as likely as the next.
  u64 length(u32 mostBits) { return 1 + below(u64{1} << below(mostBits + 1)); }
  /// The numbers for one part of the work, which do not depend on what other parts have drawn.
  Random forPart(u64 part) const { return Random(Random(Random(state_).next() + part).next()); }

 private:
  u64 state_;
};

/// A clock that moves only when it is read, so that loops which watch it repeat too. It never runs
/// faster than a real one.
class CountingClock {
 public:
  std::chrono::nanoseconds read() {
    const auto due = lastRead_ + kTick;
    while ((lastRead_ = std::chrono::steady_clock::now()) < due) continue;
    return time_ += kTick;
  }

 private:
  static constexpr std::chrono::nanoseconds kTick{512};

  std::chrono::nanoseconds time_ = std::chrono::seconds(1);
  std::chrono::steady_clock::time_point lastRead_;
};

/// The kernel should have preemption points, and one thread must run all its clusters.
struct Shuffling {
  Random random;
  /// A warp makes at most 2 to this power of accesses in a row. Some faults need warps to take
  /// short turns, and others need one to be far ahead.
  u32 turnBits = 0;
  CountingClock& clock;
};

}  // namespace margay::machine
