// The entry points of CUPTI.
#pragma once

#include "libraries/common/calls.h"

namespace margay::libraries::cupti {

inline constexpr Statuses kStatuses{15, 8, 1, 27, 999, 999};

/// Those of CUptiResult that no Failure stands for.
enum class Status : int {
  InvalidContext = 3,
  NoMoreRecords = 12,
  QueueEmpty = 18,
  InvalidStream = 20,
  SecondSubscriber = 39,
};

void addCalls(Calls& calls);

void addActivityCalls(Calls& calls);
void addCallbackCalls(Calls& calls);

}  // namespace margay::libraries::cupti
