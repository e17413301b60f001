// A stream's wait for a value in memory.
#pragma once

#include "runtime/stream/timeline.h"

namespace margay::runtime {

class Device;

/// The starter that ends once `holds` returns true. Like a kernel that spins, it is ended by a
/// timeout, and by a deadlock unless the memory is `shared` with what Margay cannot see.
Starter waitForValueStarter(Device& device, DevicePtr address, bool shared,
                            std::function<bool()> holds);

}  // namespace margay::runtime
