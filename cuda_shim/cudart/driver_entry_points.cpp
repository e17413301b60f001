#include "cuda_shim/exports/driver_lookup.h"

#include "cuda_shim/driver/call.h"

namespace margay::cudart {

// Programs call what they get without cuInit, so this starts the driver.
Status findDriverEntryPoint(const char* symbol, void** function, int version, u64 flags,
                            driver::LookupOutcome* outcome, bool perThread) {
  return query([&](Device&) {
    if (flags == 0 && perThread) flags = driver::kLookupPerThread;
    driver::check(driver::getProcAddress(symbol, function, version, flags, outcome));
  });
}

}  // namespace margay::cudart
