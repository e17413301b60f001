// What a subcommand of `margay` is. Each has a file of its own, and a line in main.cpp.
#pragma once

#include <span>
#include <stdexcept>
#include <string>

namespace margay::tools {

using Arguments = std::span<char* const>;

struct Command {
  const char* name;
  const char* summary;
  /// Takes the arguments after its name, and returns the exit status. Throws Failure.
  int (*run)(Arguments arguments);
};

/// Ends the command with a message and an exit status.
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

extern const Command kCheckCommand;
extern const Command kDebugCommand;
extern const Command kDiffCommand;
extern const Command kDoctorCommand;
extern const Command kDumpCommand;
extern const Command kExecCommand;
extern const Command kExplainCommand;
extern const Command kProfileCommand;
extern const Command kRunCommand;

}  // namespace margay::tools
