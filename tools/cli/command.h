// What a subcommand of `margay` is. Each has a file of its own, and a line in main.cpp.
#pragma once

#include <span>
#include "tools/process/failure.h"

namespace margay::tools {

using Arguments = std::span<char* const>;

struct Command {
  const char* name;
  const char* summary;
  /// Takes the arguments after its name, and returns the exit status. Throws Failure.
  int (*run)(Arguments arguments);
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
