// What launches, kernel nodes and streams share: their attributes, and a kernel's arguments.
#pragma once

#include "cuda_shim/common/call.h"
#include "cuda_shim/common/code/abi.h"
#include "runtime/work/kernel_work.h"

namespace margay::shim {

// All throw Status::InvalidValue for an attribute that does not apply, or a value that it refuses.

void setAttribute(runtime::LaunchConfig& config, const LaunchAttribute& attribute);
LaunchAttributeValue attributeOf(const runtime::LaunchConfig& config, LaunchAttributeId id);

/// The parameter bank, from pointers to the arguments or from the driver's list of extras.
std::vector<std::byte> packArguments(const runtime::DeviceKernel& kernel, void** arguments,
                                     void** extra);

}  // namespace margay::shim
