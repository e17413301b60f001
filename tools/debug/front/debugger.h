// The debugger's loop: reads commands, and carries out those that need no stopped kernel.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace margay::tools::debug {

/// The commands that the command line gives.
struct Script {
  std::vector<std::string> commands;
  bool batch = false;
};

/// Debugs what `program` does in a child process, and returns the exit status. Throws Failure.
int debugProgram(const Script& script, const std::function<int()>& program);

}  // namespace margay::tools::debug
