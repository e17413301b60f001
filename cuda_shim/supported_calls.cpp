#include "cuda_shim/supported_calls.h"

#include <algorithm>

namespace margay::shim {
namespace {

constexpr const char* kDriverNames[] = {
#define MARGAY_DRIVER_NAME(name, since) #name,
#include "cuda_shim/exports/driver_names.inc"
#undef MARGAY_DRIVER_NAME
};

constexpr const char* kImplemented[] = {
#define MARGAY_DRIVER_CALL(name, ...) #name,
#define MARGAY_DRIVER_CALL_PTSZ(name, ...) #name, #name "_ptsz",
#define MARGAY_DRIVER_CALL_PTDS(name, ...) #name, #name "_ptds",
#define MARGAY_RUNTIME_CALL MARGAY_DRIVER_CALL
#define MARGAY_RUNTIME_CALL_PTSZ MARGAY_DRIVER_CALL_PTSZ
#define MARGAY_RUNTIME_CALL_PTDS MARGAY_DRIVER_CALL_PTDS
#include "cuda_shim/exports/driver_calls.inc"
#include "cuda_shim/exports/runtime_calls.inc"
};

constexpr const char* kUnsupportedInNvml[] = {
#define MARGAY_UNSUPPORTED_NVML(name) #name,
#include "cuda_shim/nvml/unsupported.inc"
#undef MARGAY_UNSUPPORTED_NVML
};

}  // namespace

bool isDriverCall(std::string_view name) { return std::ranges::count(kDriverNames, name) != 0; }
bool isImplemented(std::string_view name) { return std::ranges::count(kImplemented, name) != 0; }
bool isNvmlStub(std::string_view name) { return std::ranges::count(kUnsupportedInNvml, name) != 0; }

}  // namespace margay::shim
