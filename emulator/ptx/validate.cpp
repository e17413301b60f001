#include "emulator/ptx/validate.h"

#include "emulator/ptx/link.h"
#include "emulator/ptx/lower/function_state.h"
#include "emulator/ptx/lower/opcodes.h"

namespace margay::ptx {
namespace {

/// Past it, Margay cannot tell a form of an instruction that it does not know from a wrong one.
constexpr u32 kNewestKnownArchitecture = 90;

void checkCalleeIsDefined(const ModuleIndex& module, const Instruction& call) {
  const auto name = std::ranges::find(call.operands, Operand::Kind::Name, &Operand::kind);
  if (name == call.operands.end()) return;
  const FunctionEntry* callee = module.findFunction(name->name);
  // The driver has more functions of its own, all with reserved names.
  if (!callee || callee->body || inDeviceRuntime(callee->name) || callee->name.starts_with("__"))
    return;
  module.source().fail(name->position, quoted(name->name) + " is called but not defined");
}

void validate(const ModuleIndex& module, const FunctionEntry& entry, const Placement& placement,
              bool awaitsLinking) {
  KernelState kernel(module, placement, entry);
  FunctionState function(kernel, entry);
  for (const Statement& statement : function.body().statements) {
    const auto* instruction = std::get_if<Instruction>(&statement);
    if (instruction == nullptr) continue;
    requireLowering(module, *instruction);
    if (!awaitsLinking && instruction->opcode == "call") checkCalleeIsDefined(module, *instruction);
  }
  if (module.target().architecture <= kNewestKnownArchitecture) function.lowerStatements();
}

}  // namespace

void validate(const ModuleIndex& module, bool awaitsLinking) {
  if (module.target().version > kDriverVersion) return;
  const Placement anywhere{std::vector<DevicePtr>(module.globals().size())};
  for (const FunctionEntry& function : module.functions()) {
    try {
      if (function.body) validate(module, function, anywhere, awaitsLinking);
    } catch (const CodeError& error) {
      if (error.kind() != CodeError::Kind::Unsupported) throw;
    }
  }
}

}  // namespace margay::ptx
