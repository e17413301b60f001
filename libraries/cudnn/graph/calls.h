// The calls of the graph API, which NVIDIA also names the backend API.
#pragma once

#include "libraries/common/calls.h"

namespace margay::libraries::cudnn::graph {

void addCalls(Calls& calls);

}  // namespace margay::libraries::cudnn::graph
