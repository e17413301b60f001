// How a call fails: CUDA's error codes, the exception that carries one, and messages for the user.
#pragma once

#include <exception>
#include <string_view>

namespace margay {
class CodeError;
}

namespace margay::runtime {

enum class Status : int {
#define MARGAY_STATUS(name, code, description) name = (code),
#include "runtime/base/status.inc"
#undef MARGAY_STATUS
};

/// As cudaGetErrorName and cudaGetErrorString give them.
const char* nameOf(Status status);
const char* descriptionOf(Status status);

class Error : public std::exception {
 public:
  explicit Error(Status status) : status_(status) {}
  Status status() const { return status_; }
  const char* what() const noexcept override { return nameOf(status_); }

 private:
  Status status_;
};

inline void require(bool condition, Status otherwise = Status::InvalidValue) {
  if (!condition) throw Error(otherwise);
}

/// Writes a message on stderr, after `margay: `.
void report(std::string_view message);

/// Reports why `subject` cannot be used, and returns the fitting code.
Status report(const CodeError& error, std::string_view subject);

/// Reports that `feature` is not supported, and throws Status::NotSupported.
[[noreturn]] void refuse(std::string_view feature);

}  // namespace margay::runtime
