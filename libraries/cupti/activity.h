// Makes the activity records that the program has enabled.
#pragma once

#include "libraries/interface/tracing.h"

namespace margay::libraries::cupti {

/// In nanoseconds of the wall clock, unless the program has given a clock of its own.
u64 now();

bool recordsAnything();
bool recordsCall(const TracedCall& call);
bool recordsWork(TracedWork::Kind kind);

/// Ties a correlation id to the ids that this thread has pushed.
void recordExternalIds(u32 correlation);
void recordCall(const TracedCall& call);
void recordWork(const TracedWork& work, u64 start);

/// Hands back the buffer, and forgets every setting.
void resetActivity();

}  // namespace margay::libraries::cupti
