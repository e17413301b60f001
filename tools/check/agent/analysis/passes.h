// What is worked out about a kernel before it runs. Each has a file of its own.
#pragma once

#include "tools/check/agent/analysis/checked_kernel.h"

namespace margay::tools::check {

/// Gives each access its size, its scope and its intent, and says which barriers are aligned.
void describeAccesses(CheckedKernel& kernel);

/// Traces addresses back to the variables that PTX names.
void findVariables(CheckedKernel& kernel);

/// Numbers the meetings, and gives the detours of the branch at the end of each block.
std::vector<Detour> findDetours(CheckedKernel& kernel);

}  // namespace margay::tools::check
