// Checks what each of the JIT's passes must keep true. Both functions throw std::logic_error.
#pragma once

#include "jit/ssa/graph.h"
#include "jit/x86/lir.h"

namespace margay::jit {

/// Every value is defined before each use, on every path, and leaves its loop only through a phi.
void verify(const Graph& graph);
/// Each label is marked once, only LoopJump goes backwards, and each register that is read has a
/// home or an earlier definition.
void verify(const x86::Function& function);

}  // namespace margay::jit
