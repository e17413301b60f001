// The debugger's loop: reads commands, and carries out those that need no stopped kernel.
#pragma once

#include <functional>
#include <vector>

#include "tools/cli/command.h"

namespace margay::tools::debug {

/// The commands that the command line gives.
struct Script {
  static constexpr const char* kHelp =
      "  -ex COMMAND                 Carry out a command; may be repeated\n"
      "  -x FILE                     Carry out the commands in a file\n"
      "  --batch                     Quit after those, with no prompt\n";

  /// Returns false if the first argument is none of its flags. Throws Failure.
  bool takeFlag(Arguments& arguments);

  std::vector<std::string> commands;
  bool batch = false;
};

/// Debugs what `program` does in a child process, and returns the exit status. Throws Failure.
int debugProgram(const Script& script, const std::function<int()>& program);

}  // namespace margay::tools::debug
