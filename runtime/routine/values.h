// A stream's waits for values in memory, and its writes of them.
#pragma once

#include "runtime/stream/streams.h"
#include "runtime/work/work.h"

namespace margay::runtime {

/// Like a kernel that spins, a wait is ended by a timeout or a deadlock. Throws Error if a word is
/// misaligned, managed or out of the device's reach.
Starter valueStarter(Device& device, const ValueWork& work);

/// Queues or captures the work, which it checks in either case.
void accessValues(const DeviceStream& stream, const ValueWork& work);

}  // namespace margay::runtime
