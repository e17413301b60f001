// The `margay` command: picks a subcommand and reports its failure.
#include <fmt/core.h>

#include <array>

#include "tools/cli/command_line.h"

namespace margay::tools {
namespace {

constexpr std::array kCommands{&kRunCommand,   &kCheckCommand,   &kExecCommand,
                               &kDebugCommand, &kProfileCommand, &kDumpCommand,
                               &kDiffCommand,  &kExplainCommand, &kDoctorCommand};

int dispatch(Arguments arguments);

constexpr Command kMargay{"", "margay COMMAND [OPTIONS] ...",
                          "Margay runs unmodified CUDA programs on the CPU", dispatch};

int dispatch(Arguments arguments) {
  bool version = false;
  Syntax syntax{
      .options = {switchOption("--version", "Print the version", [&] { version = true; })},
      .hasDevice = false,
      .notes = "Commands:\n"};
  for (const Command* command : kCommands)
    syntax.notes += fmt::format("  {:<10}{}\n", command->name, command->summary);
  syntax.notes += "\nExample: margay run -- ./app\nFor a command's options: margay COMMAND --help";
  const std::vector<std::string> words = parse(kMargay, syntax, arguments);
  if (version) {
    fmt::print("margay {}\n", MARGAY_VERSION);
    return 0;
  }
  if (words.empty()) refuse(kMargay, "no command");
  if (words.front() == "help") return dispatch(std::array{std::string("--help")});
  for (const Command* command : kCommands) {
    if (words.front() == command->name) return command->run(Arguments(words).subspan(1));
  }
  refuse(kMargay, fmt::format("unknown command '{}'", words.front()));
}

}  // namespace
}  // namespace margay::tools

int main(int argc, char** argv) {
  using namespace margay::tools;
  try {
    return dispatch(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    return reportFailure(error);
  }
}
