// What code costs as vectors for a whole warp, and as scalars for one lane.
#pragma once

#include "jit/analysis/shapes.h"

namespace margay::jit {

/// In quarters of a cycle, roughly.
struct SerialCosts {
  /// Returns false if lanes may not run the block in any order, or it has no scalar code.
  bool add(const Graph& graph, const Shapes& shapes, BlockId block);

  bool ignoresConvergence = false;  ///< Whether ActiveMask and Reconverge may be left out.
  u32 vector = 0, scalar = 0, nodes = 0;
  bool scatters = false;
  bool walks = false;  ///< Whether some lane-by-lane address comes from memory.
};

/// Whether lanes may leave the loop at different times.
bool diverges(const Graph& graph, const Shapes& shapes, const ir::Loop& loop);

}  // namespace margay::jit
