// Runs a graph in a job.
#pragma once

#include "libraries/common/memory.h"
#include "libraries/cudnn/graph/graph.h"

namespace margay::libraries::cudnn::graph {

void evaluate(const Memory& memory, const Graph& graph, const Bindings& bindings);

}  // namespace margay::libraries::cudnn::graph
