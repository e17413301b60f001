// The calls by which a program hears of its failed calls.
#pragma once

#include "cuda_shim/common/call.h"
#include "runtime/base/error_log.h"

namespace margay::shim {

inline void logsRegisterCallback(runtime::LogCallback callback, void* data, Handle* handle) {
  require(callback != nullptr);
  const Handle added = runtime::addLogCallback(callback, data);
  if (handle != nullptr) *handle = added;
}

inline void logsUnregisterCallback(Handle handle) { runtime::removeLogCallback(handle); }

}  // namespace margay::shim
