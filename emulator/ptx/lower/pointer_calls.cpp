#include "emulator/ptx/lower/pointer_calls.h"

#include "emulator/ptx/lower/kernel_state.h"

namespace margay::ptx {
namespace {

constexpr size_t kMostTestsAtCalls = 8192;

ir::Function makeDispatcher(KernelState& kernel, const std::vector<const FunctionEntry*>& targets,
                            const ir::Origin& call) {
  ir::Function code;
  ir::Builder builder(code);
  code.name = "(a call through a pointer)";
  code.origins.push_back(call);
  builder.setOrigin(0);
  for (const ir::RegClass word : wordsOf(targets[0]->signature.parameters))
    code.parameters.push_back(builder.reg(word));
  for (const ir::RegClass word : wordsOf(targets[0]->signature.results))
    code.results.push_back(builder.reg(word));
  kernel.chargeTransfers(targets.size() * (1 + code.parameters.size() + code.results.size()),
                         targets[0]->position);

  const ir::Operand pointer = builder.reg(ir::RegClass::B64),
                    found = builder.reg(ir::RegClass::Pred);
  std::vector<std::pair<u64, ir::BlockId>> cases;
  for (const FunctionEntry* target : targets) {
    builder.moveTo(cases.emplace_back(target->address, builder.newBlock()).second);
    builder.emit(ir::Op::Call, {.aux = kernel.numberOf(*target)}, code.results, code.parameters);
    builder.assign(found, ir::immPred(true));
    builder.ret();
  }
  const ir::BlockId wild = builder.newBlock();
  builder.moveTo(wild);
  builder.assign(found, ir::immPred(false));
  for (const ir::Operand& result : code.results)
    builder.assign(result, ir::Operand::imm(result.cls, 0));
  builder.ret();
  builder.moveTo(0);
  builder.dispatch(pointer, std::move(cases), wild);
  code.parameters.push_back(pointer);
  code.results.push_back(found);
  return code;
}

}  // namespace

PointerCalls::Targets& PointerCalls::targetsLike(const ModuleIndex& module,
                                                 const Signature& signature) {
  const auto keyOf = [](const Signature& of) {
    return std::pair(wordsOf(of.parameters), wordsOf(of.results));
  };
  if (targets_.empty()) {
    for (const FunctionEntry* function : module.addressTaken()) {
      Targets& targets = targets_[keyOf(function->signature)];
      (function->body ? targets.defined : targets.undefined).push_back(function);
    }
  }
  return targets_[keyOf(signature)];
}

std::optional<u32> PointerCalls::dispatcherFor(KernelState& kernel, Targets& targets,
                                               const ir::Origin& call) {
  constexpr size_t kFewTargets = 8;
  if (targets.defined.size() <= kFewTargets ||
      (tests_ += targets.defined.size()) <= kMostTestsAtCalls) {
    return std::nullopt;
  }
  if (!targets.dispatcher)
    targets.dispatcher = kernel.add(makeDispatcher(kernel, targets.defined, call));
  return targets.dispatcher;
}

}  // namespace margay::ptx
