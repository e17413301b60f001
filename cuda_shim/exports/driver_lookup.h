// Finding the driver's exported functions by name and version, which both APIs offer.
#pragma once

#include <algorithm>

#include "cuda_shim/common/call.h"

namespace margay::shim {

enum class LookupOutcome : int { Found, NoSuchSymbol, VersionTooOld };

// cuGetProcAddress. Runtimes call it before any constructor has run, so it uses only libc.
Status getProcAddress(const char* symbol, void** function, int version, u64 flags,
                      LookupOutcome* outcome) noexcept;
Status getProcAddress11(const char* symbol, void** function, int version, u64 flags) noexcept;

/// cudaGetDriverEntryPoint. `perThread` says which default stream the program was built for.
void findDriverEntryPoint(const char* symbol, void** function, int version, u64 flags,
                          LookupOutcome* outcome, bool perThread);

template <bool kPerThread>
struct DriverLookup {
  static void byVersion(const char* symbol, void** function, int version, u64 flags,
                        LookupOutcome* outcome) {
    findDriverEntryPoint(symbol, function, version, flags, outcome, kPerThread);
  }
  /// A runtime that is newer than the driver gets the driver's forms.
  template <int (*kVersion)()>
  static void own(const char* symbol, void** function, u64 flags, LookupOutcome* outcome) {
    byVersion(symbol, function, std::min(kVersion(), kDriverVersion), flags, outcome);
  }
  static void own11(const char* symbol, void** function, u64 flags) {
    byVersion(symbol, function, kCuda11Version, flags, nullptr);
  }
};

}  // namespace margay::shim
