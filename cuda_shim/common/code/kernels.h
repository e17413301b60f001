// What both APIs report of a kernel.
#pragma once

#include "cuda_shim/common/code/handles.h"

namespace margay::cudart {

FuncAttributes attributesOf(const Device& device, const runtime::DeviceKernel& kernel,
                            const runtime::KernelSettings& settings);

}  // namespace margay::cudart
