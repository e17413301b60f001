// To and from the driver API's description of a 3-D copy.
#pragma once

#include "cuda_shim/common/memory/box_copy.h"
#include "cuda_shim/driver/abi.h"

namespace margay::shim::driver {

/// Throws Error.
BoxCopy boxOf(const Copy3D& copy);
Copy3D describe(const BoxCopy& copy);

}  // namespace margay::shim::driver
