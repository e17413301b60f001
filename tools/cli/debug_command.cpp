// `margay debug`: runs a program with its kernels under the debugger.
#include "tools/cli/shared_options.h"
#include "tools/debug/front/debugger.h"
#include "tools/process/launcher.h"

namespace margay::tools {
namespace {

int run(Arguments arguments) {
  debug::Script script;
  const auto program = parseProgram(kDebugCommand, scriptOptions(script), arguments);
  return debug::debugProgram(script, [&]() -> int { executeUnderMargay(program); });
}

}  // namespace

constinit const Command kDebugCommand{"debug", "margay debug [OPTIONS] [--] PROGRAM [ARGUMENT]...",
                                      "Step through a program's kernels, forwards and back", run};

}  // namespace margay::tools
