// How NCCL's calls and communicators fail.
#pragma once

#include <stdexcept>
#include <string>

#include "libraries/common/errors.h"

namespace margay::libraries::nccl {

/// Numbered as ncclResult_t.
enum class Result : int {
  Success,
  CudaError,
  SystemError,
  InternalError,
  InvalidArgument,
  InvalidUsage,
  RemoteError,
  InProgress,
};

/// What ends a communicator: the network has failed, or another rank has.
struct Breakdown : std::runtime_error {
  Breakdown(Result result, const std::string& reason)
      : std::runtime_error(reason), result(result) {}

  Result result;
};

/// Fails the current call, with a reason for ncclGetLastError.
[[noreturn]] void reject(Result result, std::string_view reason);

inline void checkArgument(bool isRight, std::string_view otherwise) {
  if (!isRight) reject(Result::InvalidArgument, otherwise);
}

/// Says on stderr, and to ncclGetLastError, what has broken down.
void report(const Breakdown& breakdown);

// These two are whole calls.
const char* getErrorString(Result result) noexcept;
const char* getLastError(const void* communicator) noexcept;

}  // namespace margay::libraries::nccl
