#include "libraries/nccl/errors.h"

#include <fmt/core.h>

#include <mutex>

#include "libraries/common/calls.h"

namespace margay::libraries::nccl {
namespace {

/// Its last byte stays 0, since the program reads it without the lock.
constinit std::array<char, 1024> lastError{};

void setLastError(std::string_view text) {
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  lastError.at(text.copy(lastError.data(), lastError.size() - 1)) = '\0';
}

}  // namespace

void reject(Result result, std::string_view reason) {
  setLastError(fmt::format("{}: {}", currentCall(), reason));
  throw Error(result);
}

void report(const Breakdown& breakdown) {
  setLastError(breakdown.what());
  host().report(fmt::format("NCCL: {}", breakdown.what()));
}

const char* getErrorString(Result result) noexcept {
  switch (result) {
    case Result::Success: return "no error";
    case Result::CudaError: return "unhandled cuda error";
    case Result::SystemError: return "unhandled system error";
    case Result::InternalError: return "internal error";
    case Result::InvalidArgument: return "invalid argument";
    case Result::InvalidUsage: return "invalid usage";
    case Result::RemoteError: return "remote process exited or there was a network error";
    case Result::InProgress: return "NCCL operation in progress";
  }
  return "unknown result code";
}

const char* getLastError(const void* /*communicator*/) noexcept { return lastError.data(); }

}  // namespace margay::libraries::nccl
