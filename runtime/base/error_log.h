// The log of failed calls that CUDA_LOG_FILE asks for.
#pragma once

#include "runtime/base/status.h"

namespace margay::runtime {

/// Writes a line in the form of NVIDIA's, if the variable is set.
void logFailedCall(Status status);

}  // namespace margay::runtime
