// `margay profile`: runs a program, and reports what its kernels' instructions did.
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "tools/cli/flag_values.h"
#include "tools/process/child.h"
#include "tools/process/launcher.h"
#include "tools/process/tool_folder.h"
#include "tools/profile/report.h"
#include "tools/source/source_files.h"

namespace margay::tools {
namespace {

constexpr const char* kHelp =
    "  --html FILE                 Write a page with source, PTX and SASS side by side\n"
    "  --json FILE                 Write every count\n"
    "  --lcov FILE                 Write the coverage of device code, for genhtml\n";

struct Format {
  std::string_view flag;
  std::string (*render)(const std::vector<profile::KernelReport>&);
};

constexpr Format kFormats[] = {
    {"--html", profile::htmlOf}, {"--json", profile::jsonOf}, {"--lcov", profile::lcovOf}};

struct Output {
  const Format* format;
  std::string path;
};

/// Before a long run, and without touching what is there.
void checkWritable(const std::string& path) {
  std::error_code ignored;
  const bool exists = access(path.c_str(), F_OK) == 0;
  const bool folder = std::filesystem::is_directory(path, ignored);
  const std::string parent = path.substr(0, path.rfind('/') + 1) + '.';
  if (!path.empty() && !folder && access((exists ? path : parent).c_str(), W_OK) == 0) return;
  throw Failure(Failure::Status::Usage,
                fmt::format("cannot write '{}': {}", path, std::strerror(folder ? EISDIR : errno)));
}

constinit pid_t program = 0;

/// Ctrl-C or SIGTERM ends the program, and what it has counted is still reported.
int runProgram(Arguments arguments) {
  program = startChild([&]() -> int { executeUnderMargay(arguments); });
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, [](int number) { kill(program, number); });
  int status = 0;
  while (waitpid(program, &status, 0) < 0 && errno == EINTR) continue;
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  return exitStatusOf(status);
}

int run(Arguments arguments) {
  std::vector<Output> outputs;
  const auto takeFlag = [&](Arguments& rest) {
    const std::string_view argument = rest.front();
    const Format* format =
        std::ranges::find(kFormats, argument.substr(0, argument.find('=')), &Format::flag);
    if (format == std::end(kFormats)) return false;
    outputs.push_back({format, takeValue(rest, "FILE")});
    checkWritable(outputs.back().path);
    return true;
  };
  if (!takeProgramOptions(arguments, kProfileCommand, kHelp, takeFlag)) return 0;
  const ToolFolder folder(kProfileFolderVariable);
  setenv("MARGAY_ENGINE", "interp", 1);
  int status = runProgram(arguments);
  const std::vector<profile::KernelReport> kernels = profile::readRecords(folder.path());
  const bool started = status != static_cast<int>(Failure::Status::NotFound) &&
                       status != static_cast<int>(Failure::Status::CannotExecute);
  if (kernels.empty() && !started) return status;
  fmt::print(stderr, "{}", summaryOf(kernels));
  for (const Output& output : outputs) {
    const std::string report = output.format->render(kernels);
    // Only coverage can be empty, and the tools that read it refuse an empty file.
    if (report.empty() && !kernels.empty()) {
      fmt::print(stderr, "margay: cannot write '{}': no kernel has a line table; {}\n", output.path,
                 kLineInfoHint);
      status = static_cast<int>(Failure::Status::Internal);
      continue;
    }
    std::ofstream file(output.path);
    file << report;
    file.close();
    if (file) continue;
    fmt::print(stderr, "margay: cannot write '{}': {}\n", output.path, std::strerror(errno));
    status = static_cast<int>(Failure::Status::Internal);
  }
  return status;
}

}  // namespace

constinit const Command kProfileCommand{"profile",
                                        "Count what each line of a program's kernels does", run};

}  // namespace margay::tools
