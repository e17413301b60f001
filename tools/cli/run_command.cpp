// `margay run`: runs a program on the emulated GPU.
#include "tools/process/launcher.h"

namespace margay::tools {
namespace {

int run(Arguments arguments) {
  if (!takeProgramOptions(arguments, kRunCommand)) return 0;
  executeUnderMargay(arguments);
}

}  // namespace

constinit const Command kRunCommand{"run", "Run an unmodified CUDA program on the CPU", run};

}  // namespace margay::tools
