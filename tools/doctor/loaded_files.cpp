#include "tools/doctor/loaded_files.h"

#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "tools/process/child.h"
#include "tools/process/launcher.h"
#include "tools/process/tool_folder.h"

namespace margay::tools::doctor {

namespace fs = std::filesystem;

LoadedFiles runAndListFiles(std::span<const std::string> command) {
  const TemporaryFolder folder;
  std::fflush(stdout);
  const pid_t child = startChild([&]() -> int {
    setenv("LD_DEBUG", "files", 1);
    // Each process gets a file of its own.
    setenv("LD_DEBUG_OUTPUT", (folder.path() + "/loaded").c_str(), 1);
    executeUnderMargay(command);
  });
  int status = 0;
  waitpid(child, &status, 0);
  LoadedFiles loaded{exitStatusOf(status)};
  constexpr std::string_view kMark = "\tcalling init: ";
  for (const fs::directory_entry& log : fs::directory_iterator(folder.path())) {
    std::ifstream lines(log.path());
    for (std::string line; std::getline(lines, line);) {
      const size_t mark = line.find(kMark);
      if (mark == std::string::npos) continue;
      const std::string path = line.substr(mark + kMark.size());
      std::error_code missing;
      const fs::path real = fs::canonical(path, missing);
      loaded.paths.insert(missing ? path : real.string());
    }
  }
  return loaded;
}

}  // namespace margay::tools::doctor
