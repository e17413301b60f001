// Each thread's last error, and the words for errors.
#include "cuda_shim/cudart/api.h"

namespace margay::shim::cudart {
namespace {

constinit thread_local Status lastError = Status::Success;

}  // namespace

Status Api::fail(Status status) { return lastError = status; }

Status peekAtLastError() noexcept {
  if (runtime::startedSystem() != nullptr || runtime::forkedAfterStart()) return lastError;
  // Like any other call this starts the driver, and a failure to start cannot be cleared.
  if (!runtime::driverUnloaded()) guard<Api>([] { runtime::processSystem(); });
  return runtime::startFailure() != Status::Success ? runtime::startFailure() : lastError;
}

Status getLastError() noexcept {
  const Status status = peekAtLastError();
  lastError = Status::Success;
  return status;
}

const char* getErrorName(Status status) noexcept { return runtime::nameOf(status); }
const char* getErrorString(Status status) noexcept { return runtime::descriptionOf(status); }

}  // namespace margay::shim::cudart
