// How a part of the margay command ends it with a message and an exit status.
#pragma once

#include <stdexcept>
#include <string>

namespace margay::tools {

class Failure : public std::runtime_error {
 public:
  /// Those above 124 mean what they do for env(1).
  enum class Status { Usage = 2, Internal = 125, CannotExecute = 126, NotFound = 127 };

  /// The message has the advice on a line of its own.
  Failure(Status status, const std::string& problem, const std::string& advice = "")
      : std::runtime_error(advice.empty() ? problem : problem + "\n  " + advice),
        status_(status),
        problem_(problem),
        advice_(advice) {}
  Status status() const { return status_; }
  const std::string& problem() const { return problem_; }
  const std::string& advice() const { return advice_; }

 private:
  Status status_;
  std::string problem_, advice_;
};

/// For what the user gave: a flag, a value or a file.
[[noreturn]] inline void failUsage(const std::string& message) {
  throw Failure(Failure::Status::Usage, message);
}

/// Prints any exception that ends the command, and returns the exit status for it.
int reportFailure(const std::exception& error);

}  // namespace margay::tools
