// What a subcommand of `margay` is. Each has a file of its own, and a line in main.cpp.
#pragma once

#include <cstdio>
#include <span>
#include <string>

#include "tools/process/failure.h"

namespace margay::tools {

using Arguments = std::span<const std::string>;

struct Command {
  const char* name;
  const char* usage;
  const char* summary;
  /// Takes the arguments after its name, and returns the exit status. Throws Failure.
  int (*run)(Arguments arguments);
};

inline void flushOutput() {
  if (std::fflush(stdout) != 0) throw Failure(Failure::Status::Internal, "cannot write the output");
}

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
