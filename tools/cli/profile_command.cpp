// `margay profile`: runs a program, and reports what its kernels' instructions did.
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "tools/cli/command_line.h"
#include "tools/process/launcher.h"
#include "tools/process/tool_folder.h"
#include "tools/profile/report.h"
#include "tools/source/source_files.h"

namespace margay::tools {
namespace {

struct Format {
  const char *flag, *help;
  std::string (*render)(const std::vector<profile::KernelReport>&);
};

constexpr Format kFormats[] = {
    {"--html", "Write a page with source, PTX and SASS side by side", profile::htmlOf},
    {"--json", "Write every count", profile::jsonOf},
    {"--lcov", "Write the coverage of device code, for genhtml", profile::lcovOf}};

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
  failUsage(fmt::format("cannot write '{}': {}", path, std::strerror(folder ? EISDIR : errno)));
}

int run(Arguments arguments) {
  std::vector<Output> outputs;
  std::vector<Option> options;
  for (const Format& format : kFormats) {
    options.push_back({format.flag, "FILE", format.help, [&](const std::string& path) {
                         checkWritable(path);
                         outputs.push_back({&format, path});
                       }});
  }
  const auto program = parseProgram(kProfileCommand, std::move(options), arguments);
  const ToolFolder folder(kProfileFolderVariable);
  setenv("MARGAY_ENGINE", "interp", 1);
  int status = runUnderMargay(program);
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
                                        "margay profile [OPTIONS] [--] PROGRAM [ARGUMENT]...",
                                        "Count what each line of a program's kernels does", run};

}  // namespace margay::tools
