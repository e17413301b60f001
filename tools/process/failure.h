// How a part of the margay command ends it with a message and an exit status.
#pragma once

#include <stdexcept>
#include <string>

namespace margay::tools {

class Failure : public std::runtime_error {
 public:
  /// Those above 124 mean what they do for env(1).
  enum class Status { Usage = 2, Internal = 125, CannotExecute = 126, NotFound = 127 };

  Failure(Status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

/// For what the user gave: a flag, a value or a file.
[[noreturn]] inline void failUsage(const std::string& message) {
  throw Failure(Failure::Status::Usage, message);
}

/// Prints any exception that ends the command, and returns the exit status for it.
int reportFailure(const std::exception& error);

}  // namespace margay::tools
