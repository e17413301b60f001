// The entry points of NCCL.
#pragma once

#include "libraries/common/calls.h"

namespace margay::libraries::nccl {

inline constexpr Statuses kStatuses{1, 2, 4, 5, 1, 3};

void addCalls(Calls& calls);

void addCommunicatorCalls(Calls& calls);
void addOperationCalls(Calls& calls);

}  // namespace margay::libraries::nccl
