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

Kernel prepare(Program program, Annotations annotations) {
  const auto isAnnotation = [](const Inst& inst) {
    return info(inst.op).kind == OpKind::Annotation;
  };
  if (annotations == Annotations::Drop) {
    for (Block& block : program.blocks) std::erase_if(block.insts, isAnnotation);
  }
  Kernel kernel = restructure(std::move(program));
  if (kernel.reconvergesImplicitly) separateLoopExits(kernel);
  addYieldPoints(kernel);
  return kernel;
}

}  // namespace margay::ir
