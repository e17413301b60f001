// The costly values that depend only on a launch's sizes and parameters.
#pragma once

#include "jit/ssa/graph.h"

namespace margay::jit {

/// By value: whether the runner computes it once for a launch, where code would for each warp.
/// These are float ops and divisions, with what they are made from, such as the reciprocal with
/// which machine code divides by a parameter. Every launch pays for them, so there is a limit.
std::vector<bool> findLaunchValues(const Graph& graph);

}  // namespace margay::jit
