// The log of failed calls that CUDA_LOG_FILE, or a program's callback, asks for.
#pragma once

#include "runtime/base/handles.h"

namespace margay::runtime {

/// Writes a line in the form of NVIDIA's, if the variable is set, and tells the callbacks.
void logFailedCall(Status status);

/// It is called on the thread whose call has failed, and must make no CUDA call.
using LogCallback = void (*)(void* data, int level, char* message, size_t length);

Handle addLogCallback(LogCallback callback, void* data);
/// Throws Status::InvalidValue if there is none.
void removeLogCallback(Handle handle);

}  // namespace margay::runtime
