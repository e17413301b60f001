// How pools and graphs count the memory that they hold.
#pragma once

#include <algorithm>

#include "emulator/base/scalars.h"

namespace margay::runtime {

/// They take memory from their device in multiples of this, as on a GPU.
inline constexpr u64 kSlabBytes = u64{32} << 20;

/// A count of bytes, with the most that it has been.
struct Gauge {
  u64 current = 0;
  u64 high = 0;

  void add(u64 bytes) { high = std::max(high, current += bytes); }
};

}  // namespace margay::runtime
