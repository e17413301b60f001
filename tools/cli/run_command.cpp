// `margay run`: runs a program on the emulated GPU.
#include "tools/cli/command_line.h"
#include "tools/process/launcher.h"

namespace margay::tools {
namespace {

int run(Arguments arguments) { executeUnderMargay(parseProgram(kRunCommand, {}, arguments)); }

}  // namespace

constinit const Command kRunCommand{"run", "margay run [OPTIONS] [--] PROGRAM [ARGUMENT]...",
                                    "Run an unmodified CUDA program on the CPU", run};

}  // namespace margay::tools
