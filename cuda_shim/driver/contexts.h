// Contexts as the driver API names them, and each thread's stack of them.
//
// The top of the stack is runtime::chosenDevice, so both APIs always agree on it.
#pragma once

#include "cuda_shim/driver/api.h"

namespace margay::shim::driver {

/// Null stands for the current context. Throws Error for one that is unknown or destroyed.
Device& contextOf(Handle context);
Handle handleOf(Device& context);
/// The context of a stream, which for a default one is the current context.
Device& contextOf(StreamHandle stream);
/// Success, or why the calling thread has no context to use.
Status checkCurrentContext() noexcept;

}  // namespace margay::shim::driver
