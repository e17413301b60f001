// The call that launches a kernel.
#pragma once

#include <memory>

#include "runtime/work/kernel_work.h"

namespace margay::runtime {

struct Conditions;

/// The starter that runs checked work once, with the grids that it launches. A kernel in a graph is
/// given that graph's conditions. Throws Error.
Starter kernelStarter(Device& device, KernelWork work, int priority,
                      std::shared_ptr<Conditions> conditions = nullptr);

/// Both check the work, and then queue or capture it.
void launch(const DeviceStream& stream, KernelWork work);
void launch(const DeviceStream& stream, std::shared_ptr<DeviceKernel> kernel,
            const LaunchConfig& config, const void* const* arguments);

}  // namespace margay::runtime
