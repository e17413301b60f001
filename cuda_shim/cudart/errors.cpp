// What each thread keeps between calls: its last error, and which API is being served.
#include <fmt/core.h>

#include <utility>

#include "cuda_shim/common/call.h"
#include "cuda_shim/cudart/entry_points.h"
#include "runtime/base/error_log.h"

namespace margay::cudart {
namespace {

constinit thread_local Status lastError = Status::Success;
constinit thread_local bool servingDriver = false;

Status statusOfException() noexcept {
  try {
    throw;
  } catch (const runtime::Error& error) {
    return error.status();
  } catch (const CodeError& error) {
    return runtime::report(error, "device code");
  } catch (const std::bad_alloc&) {
    return Status::MemoryAllocation;
  } catch (const std::exception& error) {
    runtime::report(fmt::format("internal error: {}", error.what()));
    return Status::Unknown;
  }
}

}  // namespace

DriverCall::DriverCall() : nested_(std::exchange(servingDriver, true)) {}
DriverCall::~DriverCall() { servingDriver = nested_; }

void noteCall() {
  if (!servingDriver) runtime::watchForExit();
}

void takeUp(Device& context) {
  if (servingDriver) return;
  runtime::chooseDevice(&context);
  context.activate(runtime::Api::Runtime);
}

Status recordException() noexcept {
  const Status status = statusOfException();
  runtime::logFailedCall(status);
  if (!servingDriver) lastError = status;
  return status;
}

int recordNotSupported() { return static_cast<int>(lastError = Status::NotSupported); }

Status peekAtLastError() {
  if (runtime::startedSystem() != nullptr || runtime::forkedAfterStart()) return lastError;
  // Like any other call this starts the driver, and a failure to start cannot be cleared.
  if (!runtime::driverUnloaded()) guarded([] { runtime::processSystem(); });
  return runtime::startFailure() != Status::Success ? runtime::startFailure() : lastError;
}

Status getLastError() {
  const Status status = peekAtLastError();
  lastError = Status::Success;
  return status;
}

const char* getErrorName(Status status) { return runtime::nameOf(status); }
const char* getErrorString(Status status) { return runtime::descriptionOf(status); }

}  // namespace margay::cudart
