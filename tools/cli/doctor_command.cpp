// `margay doctor`: says whether Margay works here, and whether a program will work under it.
#include <fmt/core.h>

#include <algorithm>

#include "runtime/plugin/plugin.h"
#include "tools/cli/command_line.h"
#include "tools/doctor/examinations.h"

namespace margay::tools {
namespace {

int run(Arguments arguments) {
  // As for `run`, what follows a program after `--` is its own.
  const auto mark = std::ranges::find(arguments, "--");
  const Syntax syntax{
      .operands = Syntax::Operands::Text,
      .notes =
          "A program that has CUDA code is not run. One that has none, such as python, is run if "
          "it is\ngiven arguments after --, and what it loads is examined. The exit status is 1 if "
          "there is a problem."};
  std::vector<std::string> program;
  for (const std::string& word : parse(kDoctorCommand, syntax, {arguments.begin(), mark})) {
    if (!program.empty() || word.starts_with('-'))
      refuse(kDoctorCommand, fmt::format("unexpected argument '{}'", word));
    program = {word};
  }
  if (mark != arguments.end()) program.insert(program.end(), mark + 1, arguments.end());
  unsetenv(runtime::kPluginVariable);
  const runtime::Options options = runtime::Options::fromEnvironment();
  doctor::Findings findings;
  doctor::examineMachine(options, findings);
  if (!program.empty()) doctor::examineProgram(program, options, findings);
  const size_t problems = findings.problems();
  fmt::print("\n{} problem{} found.\n", problems == 0 ? "No" : std::to_string(problems),
             problems == 1 ? "" : "s");
  return problems == 0 ? 0 : 1;
}

}  // namespace

constinit const Command kDoctorCommand{
    "doctor", "margay doctor [OPTIONS] [PROGRAM | -- PROGRAM [ARGUMENT]...]",
    "Check the installation, and what a program uses that is unsupported", run};

}  // namespace margay::tools
