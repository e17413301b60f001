// Turns the copies of NVIDIA's runtime in loaded objects into jumps to Margay's.
//
// This folder may run before any constructor, so it uses only libc and constant-initialised data.
#pragma once

#include "finders/loaded_object.h"

namespace margay::shim {

/// What takes the place of an entry point, given its index in finders::kRuntimeNames and its
/// runtime's version. Null for a version that cannot be redirected.
using Replacement = const void* (*)(size_t entry, int version);

/// Redirects the objects that were loaded since the last call. It must come before their
/// constructors, which register kernels.
void redirectNewObjects(Replacement replacement);

/// If the object holds a runtime that was not redirected, why not and what to do, as indented
/// lines; or else null.
const char* whyUnreached(const finders::LoadedObject& object);

/// Whether this thread is asking a runtime for its version, which may make it look for a driver.
bool probingRuntime();

}  // namespace margay::shim
