// Calls the program's subscriber around the calls, and at the events, that it has enabled.
#pragma once

#include "libraries/interface/tracing.h"

namespace margay::libraries::cupti {

/// Numbered as CUpti_ApiCallbackSite.
enum class Moment : int { Enter, Exit };

bool announcesAnything();
/// Returns whether the subscriber has been told.
bool announce(TracedCall& call, Moment moment);
void announce(ResourceEvent event, u64 context, u64 stream);

/// Forgets the subscriber.
void resetCallbacks();

}  // namespace margay::libraries::cupti
