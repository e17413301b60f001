// The driver API's error codes.
#include "cuda_shim/driver/api.h"

namespace margay::shim::driver {
namespace {

/// Null if the driver has no such code.
const char* findName(Status status) {
  switch (static_cast<int>(status)) {
    case 0: return "CUDA_SUCCESS";
#define MARGAY_RESULT(name, code) \
  case code:                      \
    return "CUDA_ERROR_" #name;
#include "cuda_shim/driver/results.inc"
#undef MARGAY_RESULT
    default: return nullptr;
  }
}

}  // namespace

// The driver API lacks some of the codes that `runtime/` throws.
Status Api::fail(Status status) {
  if (status == Status::InvalidDeviceFunction) return Status::InvalidResourceHandle;
  return findName(status) != nullptr ? status : Status::InvalidValue;
}

Status getErrorName(Status status, const char** name) noexcept {
  if (name == nullptr) return Status::InvalidValue;
  *name = findName(status);
  return *name != nullptr ? Status::Success : Status::InvalidValue;
}

Status getErrorString(Status status, const char** text) noexcept {
  const Status result = getErrorName(status, text);
  if (result == Status::Success) *text = runtime::descriptionOf(status);
  return result;
}

}  // namespace margay::shim::driver
