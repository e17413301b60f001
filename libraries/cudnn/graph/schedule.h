// Decides how a graph runs: in what order, in what slices and in what precision.
#pragma once

#include "libraries/cudnn/graph/graph.h"

namespace margay::libraries::cudnn::graph {

/// Orders the nodes, and fills in the rest of the graph. It rejects a graph whose nodes do not
/// join.
void schedule(Graph& graph);

}  // namespace margay::libraries::cudnn::graph
