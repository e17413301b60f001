// Runs a cluster on generated code.
#pragma once

#include "jit/run/native_code.h"

namespace margay::jit {

/// The kernel and the native code must outlive the result.
std::unique_ptr<machine::Runner> makeRunner(const ir::Kernel& kernel, const NativeCode& native);

}  // namespace margay::jit
