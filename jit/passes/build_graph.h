// From guest registers to SSA.
#pragma once

#include "jit/ssa/graph.h"

namespace margay::jit {

/// The graph is folded, free of repeated and unused values, and has loop invariants hoisted. Its
/// size is linear in the kernel's.
Graph buildGraph(const ir::Kernel& kernel, const Assumptions& assumptions);

}  // namespace margay::jit
