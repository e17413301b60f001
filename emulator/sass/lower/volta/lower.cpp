#include "emulator/sass/lower/volta/lower.h"

#include <unordered_map>

#include "emulator/sass/lower/volta/warp.h"

namespace margay::sass {
namespace {

using Table = std::unordered_map<std::string, GuardedLowering>;

Table makeTable() {
  Table table;
  for (const auto family : {additionOpcodes, bitOpcodes, comparisonOpcodes, conversionOpcodes,
                            floatOpcodes, halfOpcodes, integerOpcodes, moveOpcodes}) {
    for (const auto& [name, lower] : family()) {
      table[std::string(name)] = {lower, true};
      table["U" + std::string(name)] = {lower, true};
    }
  }
  for (const auto family :
       {asyncOpcodes, atomicOpcodes, barrierOpcodes, matrixOpcodes, memoryOpcodes,
        tensorCopyOpcodes, textureOpcodes, tmemOpcodes, warpOpcodes, warpgroupOpcodes}) {
    for (const auto& [name, lower] : family()) table[std::string(name)] = {lower, false};
  }
  return table;
}

/// A read of a bank at an index can fault, so it must not run in lanes that did not ask for it.
bool hasIndexedConstant(const Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const Operand& operand) {
    return operand.kind == OperandKind::Constant &&
           (operand.base.value_or(kZeroRegister) != kZeroRegister ||
            operand.uniform.value_or(kZeroRegister) != kZeroRegister);
  });
}

}  // namespace

const GuardedLowering* findLowering(std::string_view mnemonic) {
  // Never destroyed: a kernel may be lowered while the program exits.
  static const Table& table = *new Table(makeTable());
  const auto found = table.find(std::string(mnemonic));
  return found != table.end() ? &found->second : nullptr;
}

void lowerInstruction(KernelState& kernel, const Instruction& instruction) {
  const GuardedLowering* how = findLowering(instruction.mnemonic);
  if (how == nullptr) Context(kernel, instruction).fail("this instruction is not supported");
  lowerGuarded(kernel, instruction, *how);
}

void lowerGuarded(KernelState& kernel, const Instruction& instruction, GuardedLowering how) {
  Context context(kernel, instruction);
  const ir::Operand condition = kernel.condition(instruction.guard);
  if ((how.pure && !hasIndexedConstant(instruction)) || instruction.guard.always()) {
    how.lower(context);
    return context.finish(condition);
  }
  // The instruction may overwrite its guard.
  const ir::Operand ran =
      condition.isReg ? kernel.builder().value(ir::Op::Mov, Type::Pred, {condition}) : condition;
  kernel.emitGuarded(condition, [&] {
    how.lower(context);
    context.finish();
  });
  if (instruction.guard.uniform) return;
  spreadUniformResults(context, ran);
  if (instruction.mnemonic == "R2UR" || instruction.mnemonic == "ELECT") kernel.unserved() = ran;
}

}  // namespace margay::sass
