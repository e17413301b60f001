// Which of a launch's sizes and parameters a kernel is worth specialising on.
#pragma once

#include "jit/ssa/graph.h"

namespace margay::jit {

/// The integers from which addresses and branch conditions are computed, in ascending order.
/// Pointers are left out: they change often, and their values would simplify nothing.
std::vector<LaunchWord> findShapingWords(const Graph& graph);

}  // namespace margay::jit
