// `margay explain`: says what an instruction does.
#include <fmt/core.h>

#include "emulator/base/text.h"
#include "tools/cli/flag_values.h"
#include "tools/explain/explain.h"
#include "tools/explain/glossary.h"

namespace margay::tools {
namespace {

constexpr const char* kUsage = "margay explain [--arch sm_NN] INSTRUCTION";
constexpr const char* kHelp = R"(It may be PTX or SASS, and there may be a line for each of several.

  --arch sm_NN  The architecture, which decides what the constant banks hold

Example: margay explain --arch sm_20 'IMAD.HI.X R5, R0, R2, c[0x0][0x24]'
)";

int run(Arguments arguments) {
  explain::Setting setting;
  std::string text;
  while (!arguments.empty()) {
    const std::string_view argument = arguments.front();
    if (argument == "--help" || argument == "-h") {
      fmt::print("Usage: {}\n\n{}. {}", kUsage, kExplainCommand.summary, kHelp);
      return 0;
    }
    if (argument.substr(0, argument.find('=')) == "--arch") {
      setting.architecture = takeArchitecture(arguments);
      continue;
    }
    if (argument.starts_with("--") && argument != "--")
      throw Failure(Failure::Status::Usage,
                    fmt::format("unknown option '{}'\n  Usage: {}", argument, kUsage));
    if (argument != "--") text += fmt::format("{} ", argument);
    arguments = arguments.subspan(1);
  }
  std::vector<std::string_view> lines = split(text, '\n');
  std::erase(lines, "");
  if (lines.empty())
    throw Failure(Failure::Status::Usage, fmt::format("no instruction\n  Usage: {}", kUsage));
  int status = 0;
  for (const std::string_view line : lines) {
    try {
      fmt::print("{}", explain::explainInstruction(line, setting));
    } catch (const CodeError& error) {
      fmt::print(stderr, "margay: {}\n", error.what());
      status = 1;
    }
  }
  return status;
}

}  // namespace

constinit const Command kExplainCommand{"explain", "Say in plain words what an instruction does",
                                        run};

}  // namespace margay::tools
