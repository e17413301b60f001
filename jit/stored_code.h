// Compiled code as bytes, which another process of the same build can run.
#pragma once

#include "jit/compiler.h"

namespace margay::jit {

class SlowPathCounts;

/// `source` is the kernel that was compiled.
std::string store(const Compiled& compiled, const ir::Kernel& source);

/// `source` may be the outline of that kernel, and must outlive the result. So must `slowPaths`,
/// if it is to count the result's calls of handlers.
Compiled restore(std::string_view stored, const ir::Kernel& source,
                 SlowPathCounts* slowPaths = nullptr);

}  // namespace margay::jit
