// Versions of a compiled kernel for the sizes and parameters with which it spends most time.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "emulator/machine/launch.h"
#include "jit/ssa/assumptions.h"
#include "runtime/host/clock.h"

namespace margay::runtime {

class Variant;

/// Any thread may call any member. The variants last as long as it does.
class Specialisations {
 public:
  /// `general` must outlast it.
  Specialisations(const Variant& general, std::span<const jit::LaunchWord> words);

  /// One whose assumptions hold for a launch, though it may not be compiled yet; or null.
  Variant* find(const machine::Launch& launch);
  /// Counts the time of a launch that has none. Whichever launch brings that to the cost of
  /// compiling gets one, so values are chosen in proportion to their time.
  Variant* charge(const machine::Launch& launch, Clock::duration time);

 private:
  struct Entry {
    std::shared_ptr<Variant> variant;
    bool reused = false;
  };

  const Variant& general_;
  std::mutex mutex_;
  /// For each word, how many variants in a row were of no later use because it had changed.
  std::map<jit::LaunchWord, u32> misses_;
  std::vector<Entry> entries_;
  Clock::duration unserved_{};
};

}  // namespace margay::runtime
