// What the machine, its cgroups and its resource limits let this process have.
#pragma once

#include <optional>

#include "emulator/base/scalars.h"

namespace margay::runtime {

/// At least 1.
u32 availableCpus();

/// The most that the process could ever have.
u64 hostMemoryLimit();
/// How much more it can touch now without being killed.
u64 availableHostMemory();
/// What it has touched and cannot give back. A page that has only been read is not among that.
u64 committedMemory();
/// How much more it can map, touched or not. Nothing, unless `ulimit -v` or `-d` limits that.
std::optional<u64> availableAddresses();

}  // namespace margay::runtime
