// What the process may do with its own pages.
#pragma once

#include "emulator/base/scalars.h"

namespace margay::runtime {

/// Whether all of a range is mapped, and can be read and, if `writing`, written.
bool hostAllows(u64 address, u64 size, bool writing);

}  // namespace margay::runtime
