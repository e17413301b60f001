// Writes the records of kernels, copies and fills.
#pragma once

#include "libraries/cupti/records.h"

namespace margay::libraries::cupti {

struct Interval {
  u64 start, end;
};

Direction directionOf(const TracedWork& copy);

void recordKernel(Kind kind, const TracedWork& work, Interval time);
void recordCopy(const TracedWork& work, Interval time);
void recordPeerCopy(const TracedWork& work, Interval time);
void recordFill(const TracedWork& work, Interval time);

}  // namespace margay::libraries::cupti
