// `margay exec`: runs one kernel from a listing, a cubin or PTX, with no host program.
#include <fmt/core.h>

#include "runtime/process/hung_exit.h"
#include "tools/cli/flag_values.h"
#include "tools/exec/execution.h"

namespace margay::tools {
namespace {

constexpr const char* kUsage = "margay exec FILE [OPTIONS]";

/// A listing may be older than any device that can be presented.
runtime::Options deviceFor(const ExecRequest& request) {
  checkDeviceVariables();
  runtime::Options options = runtime::Options::fromEnvironment();
  for (const runtime::Architecture& known : runtime::kArchitectures) {
    if (known.number != request.architecture) continue;
    options.architecture = known.number;
    options.explicitArchitecture = true;
  }
  return options;
}

int execute(const ExecRequest& request) {
  const runtime::Options options = deviceFor(request);
  try {
    Execution execution(request, options);
    execution.run();
    execution.printOutputs();
  } catch (const runtime::Error& error) {
    runtime::report(fmt::format("{}: {}", request.file, descriptionOf(error.status())));
    const bool hung = options.timeout && error.status() == runtime::Status::LaunchTimeout;
    return hung ? runtime::kTimeoutExitStatus : 1;
  }
  if (std::fflush(stdout) != 0) throw Failure(Failure::Status::Internal, "cannot write the output");
  return 0;
}

int run(Arguments arguments) {
  const ExecRequest request = parseExecRequest(arguments);
  if (request.help) {
    fmt::print("Usage: {}\n\n{}. A FILE of - is stdin.\n\nOptions:\n{}\nThe device:\n{}", kUsage,
               kExecCommand.summary, describeExecFlags(), describeDeviceFlags());
    return 0;
  }
  if (request.file.empty())
    throw Failure(Failure::Status::Usage, fmt::format("no file to run\n  Usage: {}", kUsage));
  if (!request.debug) return execute(request);
  debug::Script script = request.script;
  script.commands.insert(script.commands.begin(), "starti");
  return debug::debugProgram(script, [&] { return execute(request); });
}

}  // namespace

constinit const Command kExecCommand{"exec", "Run one kernel from a SASS listing, a cubin or PTX",
                                     run};

}  // namespace margay::tools
