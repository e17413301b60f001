// Orders each block's nodes so that few values are live at once.
#pragma once

#include "jit/ssa/graph.h"

namespace margay::jit {

/// A GPU has registers to spare, so its compilers load early and interleave chains; here a value
/// takes a quarter of them. So a node waits until it is needed, unless it is the last user of an
/// operand. Plain loads may pass each other, but no other effect. Needs counted uses.
void orderByNeed(Graph& graph);

}  // namespace margay::jit
