#include "emulator/ir/passes/passes.h"

namespace margay::ir {

Kernel restructure(Program program) {
  verify(program);
  Kernel kernel{std::move(program)};
  simplify(kernel);
  structure(kernel);
  findPolling(kernel);
  return kernel;
}

Kernel prepare(Program program) {
  Kernel kernel = restructure(std::move(program));
  if (kernel.reconvergesImplicitly) separateLoopExits(kernel);
  addYieldPoints(kernel);
  return kernel;
}

}  // namespace margay::ir
