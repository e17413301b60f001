// `margay doctor`: says whether Margay works here, and whether a program will work under it.
#include <fmt/core.h>

#include "runtime/plugin/plugin.h"
#include "tools/cli/flag_values.h"
#include "tools/doctor/examinations.h"

namespace margay::tools {
namespace {

constexpr const char* kUsage = "Usage: margay doctor [OPTIONS] [--] [PROGRAM]";

int run(Arguments arguments) {
  std::optional<std::string> program;
  while (!arguments.empty()) {
    const std::string_view word = arguments.front();
    if (word == "--help" || word == "-h") {
      fmt::print(
          "{}\n\n{}. The program is not run.\nThe exit status is 1 if there is a problem.\n\n"
          "Options:\n{}",
          kUsage, kDoctorCommand.summary, describeDeviceFlags());
      return 0;
    }
    if (word == "--") {
      // As for `run`, what follows the program is its own.
      if (arguments.size() > 1 && !program) program = arguments[1];
      break;
    }
    if (takeDeviceFlag(arguments)) continue;
    if (program || word.starts_with('-')) {
      throw Failure(Failure::Status::Usage,
                    fmt::format("unexpected argument '{}'\n  {}", word, kUsage));
    }
    program = word;
    arguments = arguments.subspan(1);
  }
  checkDeviceVariables();
  unsetenv(runtime::kToolVariable);
  const runtime::Options options = runtime::Options::fromEnvironment();
  doctor::Findings findings;
  doctor::examineMachine(options, findings);
  if (program) doctor::examineProgram(*program, options, findings);
  const size_t problems = findings.problems();
  fmt::print("\n{} problem{} found.\n", problems == 0 ? "No" : std::to_string(problems),
             problems == 1 ? "" : "s");
  return problems == 0 ? 0 : 1;
}

}  // namespace

constinit const Command kDoctorCommand{
    "doctor", "Check the installation, and what a program uses that is unsupported", run};

}  // namespace margay::tools
