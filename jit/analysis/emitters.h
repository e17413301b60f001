// Which pure ops the back end writes code for. The rest call their shared semantics.
#pragma once

#include "jit/ssa/graph.h"

namespace margay::jit {

bool hasEmitter(const Node& pure);

}  // namespace margay::jit
