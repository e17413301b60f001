// `margay explain`: says what an instruction does.
#include <fmt/core.h>

#include "emulator/base/text.h"
#include "tools/cli/shared_options.h"
#include "tools/explain/explain.h"

namespace margay::tools {
namespace {

int run(Arguments arguments) {
  explain::Setting setting;
  const Syntax syntax{
      .operands = Syntax::Operands::Text,
      .options = {architectureOption("The architecture, which decides what the constant banks hold",
                                     setting.architecture)},
      .hasDevice = false,
      .notes =
          "It may be PTX or SASS, and there may be a line for each of several.\n"
          "Example: margay explain --arch sm_20 'IMAD.HI.X R5, R0, R2, c[0x0][0x24]'"};
  std::string text;
  for (const std::string& word : parse(kExplainCommand, syntax, arguments)) text += word + ' ';
  std::vector<std::string_view> lines = split(text, '\n');
  std::erase(lines, "");
  if (lines.empty()) refuse(kExplainCommand, "no instruction");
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

constinit const Command kExplainCommand{"explain", "margay explain [--arch sm_NN] INSTRUCTION",
                                        "Say in plain words what an instruction does", run};

}  // namespace margay::tools
