#include "tools/process/launcher.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <vector>

#include "tools/cli/flag_values.h"

namespace margay::tools {
namespace {

namespace fs = std::filesystem;

fs::path privateFolder() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/margay";
}

enum class End { First, Last };

void addToList(const char* variable, const std::string& item, End end) {
  std::string list = item;
  if (const char* old = std::getenv(variable); old != nullptr && *old != '\0') {
    list = end == End::First ? item + ':' + old : old + (':' + item);
  }
  setenv(variable, list.c_str(), 1);
}

void preload(const fs::path& library) {
  addToList("LD_LIBRARY_PATH", privateFolder(), End::First);
  // LD_PRELOAD is split at spaces, but the library path is not, and it leads to the library too.
  const bool hasSpace = library.string().find(' ') != std::string::npos;
  // What the user preloads, such as a sanitizer or a tracer of CUDA calls, stays in front.
  addToList("LD_PRELOAD", hasSpace ? library.filename() : library, End::Last);
}

[[noreturn]] void failToExecute(const std::string& program, int error) {
  std::string message = fmt::format("cannot run '{}': {}", program, std::strerror(error));
  if (program.find('/') == std::string::npos && access(program.c_str(), X_OK) == 0) {
    message += fmt::format("\n  For the one in this folder, write ./{}", program);
  }
  throw Failure(error == ENOENT ? Failure::Status::NotFound : Failure::Status::CannotExecute,
                message);
}

}  // namespace

std::string findLibrary() {
  const fs::path usual = privateFolder().parent_path() / "libmargay.so";
  // Under /usr it has only its private name, which ldconfig does not see.
  const fs::path library = fs::exists(usual) ? usual : privateFolder() / usual.filename();
  if (!fs::exists(library)) {
    throw Failure(
        Failure::Status::Internal,
        fmt::format("{} is missing\n  Keep the lib folder beside the bin folder.", usual.string()));
  }
  if (library.string().find_first_of(":;") != std::string::npos) {
    throw Failure(Failure::Status::Internal,
                  fmt::format("the loader cannot take a path with ':' or ';': {}\n"
                              "  Move Margay to another folder.",
                              library.string()));
  }
  return library;
}

bool takeProgramOptions(Arguments& arguments, const Command& command, std::string_view ownHelp,
                        const std::function<bool(Arguments&)>& takeOwn) {
  const std::string usage =
      fmt::format("Usage: margay {} [OPTIONS] [--] PROGRAM [ARGUMENT]...", command.name);
  while (!arguments.empty() && arguments.front()[0] == '-') {
    const std::string_view flag = arguments.front();
    if (flag == "--") {
      arguments = arguments.subspan(1);
      break;
    }
    if (flag == "--help" || flag == "-h") {
      fmt::print("{}\n\n{}.\n\nOptions:\n{}{}", usage, command.summary, ownHelp,
                 describeDeviceFlags());
      return false;
    }
    if (!(takeOwn && takeOwn(arguments)) && !takeDeviceFlag(arguments)) {
      throw Failure(Failure::Status::Usage,
                    fmt::format("unknown option '{}'\n  See margay {} --help", flag, command.name));
    }
  }
  if (arguments.empty()) throw Failure(Failure::Status::Usage, "no program to run\n  " + usage);
  checkDeviceVariables();
  return true;
}

void executeUnderMargay(Arguments command) {
  preload(findLibrary());
  std::vector<char*> terminated(command.begin(), command.end());
  terminated.push_back(nullptr);
  execvp(command.front(), terminated.data());
  const int error = errno;
  failToExecute(command.front(), error);
}

}  // namespace margay::tools
