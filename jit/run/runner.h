// Runs a cluster on generated code.
#pragma once

#include "jit/run/native_code.h"
#include "jit/run/slow_paths.h"

namespace margay::jit {

/// The arguments must outlive the result. `slowPaths` may be null.
std::unique_ptr<machine::Runner> makeRunner(const ir::Kernel& kernel, const NativeCode& native,
                                            SlowPathCounts* slowPaths);

}  // namespace margay::jit
