// The function that serves each entry point of the runtime API in each version.
#pragma once

#include <cstddef>

namespace margay::shim {

/// For an index in finders::kRuntimeNames, and a version as cudaRuntimeGetVersion gives it: the
/// implementation, or else a function that says that there is none. Null if Margay does not serve
/// that version. Safe before any constructor has run.
const void* runtimeFunction(size_t entry, int version);

}  // namespace margay::shim
