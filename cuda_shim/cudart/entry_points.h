// How the rest of the shim finds the implemented entry points of the runtime API.
//
// Define MARGAY_CUDART_ENTRY(name, cuda12, cuda13) and include entry_points.inc, inside namespace
// margay::cudart. `name` is the exported name, and the others name the function that serves each
// ABI: `&cuda12` is a constant expression. The functions are hidden, take the C arguments of their
// entry point, and throw nothing. Those of the registration calls may run before any constructor.
#pragma once

#include "cuda_shim/common/graph/api.h"
#include "cuda_shim/cudart/cuda11.h"
#include "cuda_shim/exports/driver_lookup.h"

namespace margay::cudart {

/// Makes cudaErrorNotSupported the calling thread's last error, and returns it.
int recordNotSupported();

}  // namespace margay::cudart
