// The `margay` command: picks a subcommand and reports its failure.
#include <fmt/core.h>

#include <array>
#include <cstdio>

#include "emulator/binary/input_file.h"
#include "tools/cli/command.h"

namespace margay::tools {
namespace {

constexpr std::array kCommands{&kRunCommand,   &kCheckCommand,   &kExecCommand,
                               &kDebugCommand, &kProfileCommand, &kDumpCommand,
                               &kDiffCommand,  &kExplainCommand, &kDoctorCommand};

void printHelp() {
  fmt::print(
      "Margay runs unmodified CUDA programs on the CPU.\n\n"
      "Usage: margay COMMAND [OPTIONS] ...\n"
      "       margay --help | --version\n\n"
      "Commands:\n");
  for (const Command* command : kCommands) {
    fmt::print("  {:<10}{}\n", command->name, command->summary);
  }
  fmt::print("\nExample: margay run -- ./app\nFor a command's options: margay COMMAND --help\n");
}

int dispatch(Arguments arguments) {
  if (arguments.empty()) throw Failure(Failure::Status::Usage, "no command\n  See margay --help");
  const std::string_view name = arguments.front();
  if (name == "--help" || name == "-h" || name == "help") {
    printHelp();
    return 0;
  }
  if (name == "--version") {
    fmt::print("margay {}\n", MARGAY_VERSION);
    return 0;
  }
  for (const Command* command : kCommands) {
    if (name == command->name) return command->run(arguments.subspan(1));
  }
  throw Failure(Failure::Status::Usage,
                fmt::format("unknown command '{}'\n  See margay --help", name));
}

int report(const std::exception& error, Failure::Status status) {
  std::fprintf(stderr, "margay: %s\n", error.what());
  return static_cast<int>(status);
}

}  // namespace
}  // namespace margay::tools

int main(int argc, char** argv) {
  using namespace margay::tools;
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const Failure& failure) {
    return report(failure, failure.status());
  } catch (const margay::InputError& error) {
    return report(error, Failure::Status::Usage);
  } catch (const std::exception& error) {
    return report(error, Failure::Status::Internal);
  }
}
