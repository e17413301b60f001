// A name for some bytes, which no others have by chance.
#pragma once

#include <string_view>

#include "emulator/base/scalars.h"

namespace margay::runtime {

struct Digest {
  u64 low = 0, high = 0;

  friend bool operator==(const Digest&, const Digest&) = default;
};

/// XXH3's, of 128 bits.
Digest digestOf(std::string_view bytes);

}  // namespace margay::runtime
