// Upper bounds on values. They remove masks, wrap guards and the checks on shared memory.
#pragma once

#include "jit/ssa/graph.h"

namespace margay::jit {

/// Node::bound, from the bounds of the node's arguments. A bound on a value built from thread ids
/// holds in every lane of a warp's slices, even those past the end of the block.
u64 boundOf(const Graph& graph, const Node& node);

}  // namespace margay::jit
