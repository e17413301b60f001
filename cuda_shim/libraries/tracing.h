// Tells CUPTI of the program's calls and of the runtime's work.
#pragma once

#include <atomic>

#include "libraries/interface/tracing.h"

namespace margay::shim {

/// Null while nothing is traced.
inline constinit std::atomic<libraries::Tracer*> callTracer = nullptr;

libraries::Tracing& libraryTracing();

}  // namespace margay::shim
