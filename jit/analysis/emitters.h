// What passes and analyses ask of the back end: which pure ops it writes code for.
#pragma once

#include "jit/ssa/graph.h"

namespace margay::jit {

/// Whether jit/lower finds an emitter for it. If not, the code calls its shared semantics.
bool hasEmitter(const Node& pure);

}  // namespace margay::jit
