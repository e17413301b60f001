// What the driver's functions share: the runtime API's wrappers, and calling its functions.
#pragma once

#include "cuda_shim/common/call.h"
#include "cuda_shim/driver/api.h"

namespace margay::driver {

using cudart::addressOf;
using cudart::api;
using cudart::deref;
using cudart::deviceAt;
using cudart::guarded;
using cudart::pointerTo;
using runtime::require;

/// Passes on the failure of a function that returns its status.
inline void check(Status status) { require(status == Status::Success, status); }

}  // namespace margay::driver
