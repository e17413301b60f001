// Where at most one lane of a warp can be active.
#pragma once

#include "jit/ssa/graph.h"

namespace margay::jit {

/// By block: those of a one-thread block, and those behind a test such as `threadIdx.x == 0`.
std::vector<bool> findLoneBlocks(const Graph& graph);

/// Whether that is plain from how it is computed, whatever the lanes' paths.
bool isSameInAllLanes(const Graph& graph, const Node& node, u32 depth = 0);

}  // namespace margay::jit
