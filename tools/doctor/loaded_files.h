// Runs a command under Margay, and has the system's loader say what it loads.
#pragma once

#include <set>
#include <span>
#include <string>

namespace margay::tools::doctor {

struct LoadedFiles {
  int exitStatus = 0;
  std::set<std::string> paths;  ///< Of its children too.
};

/// Throws Failure.
LoadedFiles runAndListFiles(std::span<const std::string> command);

}  // namespace margay::tools::doctor
