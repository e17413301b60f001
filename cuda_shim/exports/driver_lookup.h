// The calls that depend on a runtime's own version: telling it, and finding the driver's functions.
#pragma once

#include <algorithm>

#include "cuda_shim/cudart/api.h"
#include "cuda_shim/driver/abi.h"
#include "cuda_shim/exports/shared_runtime_version.h"

namespace margay::cudart {

/// `perThread` says which default stream the program was built for.
Status findDriverEntryPoint(const char* symbol, void** function, int version, u64 flags,
                            driver::LookupOutcome* outcome, bool perThread);

template <int (*kVersion)()>
Status runtimeGetVersion(int* version) {
  return giveVersion(version, kVersion());
}

template <bool kPerThread>
struct DriverLookup {
  static Status byVersion(const char* symbol, void** function, int version, u64 flags,
                          driver::LookupOutcome* outcome) {
    return findDriverEntryPoint(symbol, function, version, flags, outcome, kPerThread);
  }
  /// A runtime that is newer than the driver gets the driver's forms.
  template <int (*kVersion)()>
  static Status own(const char* symbol, void** function, u64 flags,
                    driver::LookupOutcome* outcome) {
    return byVersion(symbol, function, std::min(kVersion(), driver::kVersion), flags, outcome);
  }
  static Status own11(const char* symbol, void** function, u64 flags) {
    return byVersion(symbol, function, kCuda11Version, flags, nullptr);
  }
};

}  // namespace margay::cudart
