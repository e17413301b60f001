// Hands out parts of address ranges, keeping its books outside them.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "emulator/base/scalars.h"

namespace margay::runtime {

/// Best fit, in logarithmic time. Not thread-safe.
class RangeAllocator {
 public:
  /// Makes a range available, for the first time or again. It merges with free neighbours.
  void give(u64 base, u64 size);
  std::optional<u64> take(u64 size, u64 alignment = 1);
  /// Takes the first room from `cursor` on, or else the best, and moves the cursor past it. So an
  /// address that is given back is the last to be used again.
  std::optional<u64> takeNext(u64 size, u64& cursor);
  /// Withdraws a range if all of it is free.
  bool takeAt(u64 base, u64 size);
  /// Withdraws a range if it is exactly one free range.
  bool takeWhole(u64 base, u64 size);
  /// Moves every free range to another allocator.
  void giveAllTo(RangeAllocator& other);

 private:
  void insert(u64 base, u64 size);
  void erase(u64 base, u64 size);

  std::map<u64, u64> sizeAt_;
  std::set<std::pair<u64, u64>> bySize_;
};

}  // namespace margay::runtime
