// `margay debug`: runs a program with its kernels under the debugger.
#include "tools/debug/front/debugger.h"
#include "tools/process/launcher.h"

namespace margay::tools {
namespace {

int run(Arguments arguments) {
  debug::Script script;
  const auto takeFlag = [&](Arguments& rest) { return script.takeFlag(rest); };
  if (!takeProgramOptions(arguments, kDebugCommand, debug::Script::kHelp, takeFlag)) return 0;
  return debug::debugProgram(script, [&]() -> int { executeUnderMargay(arguments); });
}

}  // namespace

constinit const Command kDebugCommand{"debug",
                                      "Step through a program's kernels, forwards and back", run};

}  // namespace margay::tools
