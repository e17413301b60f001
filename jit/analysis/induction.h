// Bounds on the values that a loop steps, from the number of rounds that it can run.
#pragma once

#include <map>
#include <tuple>

#include "jit/ssa/graph.h"

namespace margay::jit {

/// By a loop's header, a register, and the class of its phi there. They are facts about the kernel,
/// so those found in one graph can guide the next. Each holds in lanes that have left the loop too.
using InductionBounds = std::map<std::tuple<BlockId, ir::RegId, ir::RegClass>, u64>;

/// Returns whether it found a bound that the graph does not have.
bool addInductionBounds(const Graph& graph, InductionBounds& bounds);

}  // namespace margay::jit
