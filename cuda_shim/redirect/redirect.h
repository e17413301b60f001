// Turns the copies of NVIDIA's runtime in loaded objects into jumps to Margay's.
#pragma once

#include "finders/loaded_object.h"

namespace margay::shim {

/// Redirects the objects that were loaded since the last call. It must come before their
/// constructors, which register kernels.
void redirectNewObjects();

/// If the object holds a runtime that was not redirected, why not and what to do, as indented
/// lines; or else null.
const char* whyUnreached(const LoadedObject& object);

/// Whether this thread is asking a runtime for its version, which may make it look for a driver.
bool probingRuntime();

}  // namespace margay::shim
