#include "emulator/sass/translate/guest_facts.h"

#include <map>

namespace margay::sass {
namespace {

using ir::InstructionKind;

InstructionKind kindOf(const Instruction& instruction, Control::Kind control) {
  switch (control) {
    case Control::Kind::Jump: return InstructionKind::Jump;
    case Control::Kind::IndirectJump:
    case Control::Kind::Pop: return InstructionKind::IndirectJump;
    case Control::Kind::Call:
    case Control::Kind::IndirectCall: return InstructionKind::Call;
    case Control::Kind::Return: return InstructionKind::Return;
    case Control::Kind::Exit: return InstructionKind::Exit;
    default:
      return instruction.mnemonic == "MOV" || instruction.mnemonic == "LDC"
                 ? InstructionKind::Move
                 : InstructionKind::Other;
  }
}

/// A barrier that threads may reach apart follows a test for that, and has a second copy for when
/// they do, which is a collective or a routine of its own.
bool mayDiverge(const std::map<u64, const Instruction*>& code, u64 barrier) {
  constexpr u64 kStep = 16, kReach = 4;
  const auto holds = [&](u64 address, std::string_view mnemonic, std::string_view modifier = {}) {
    const auto found = code.find(address);
    return found != code.end() && found->second->mnemonic == mnemonic &&
           (modifier.empty() || found->second->has(modifier));
  };
  for (u64 back = kStep; back <= kReach * kStep; back += kStep) {
    const u64 address = barrier - back;
    if (holds(address, "BRA", "DIV") || holds(address, "BRA", "CONV") ||
        holds(address, "WARPSYNC", "COLLECTIVE"))
      return true;
  }
  return holds(barrier - kStep, "WARPSYNC") && holds(barrier + kStep, "RET");
}

}  // namespace

void describeInstruction(const Family& family, const Fetched& fetched, ir::Origin& origin) {
  origin.kind = kindOf(fetched.instruction, family.control(fetched).kind);
  for (const Operand& operand : fetched.instruction.operands) {
    const bool constant = operand.kind == OperandKind::Constant;
    if (!constant && operand.kind != OperandKind::Memory) continue;
    origin.addresses.push_back({.base = operand.base,
                                .uniform = operand.uniform,
                                .bank = constant ? std::optional(operand.number) : std::nullopt,
                                .offset = operand.value});
  }
}

void flagAlignedBarriers(const Routine& routine, ir::Function& function) {
  std::map<u64, const Instruction*> code;
  for (const FlowNode& node : routine.nodes) {
    const std::string_view mnemonic = node.fetched.instruction.mnemonic;
    if (mnemonic == "BRA" || mnemonic == "WARPSYNC" || mnemonic == "RET")
      code[node.fetched.address()] = &node.fetched.instruction;
  }
  for (ir::Block& block : function.blocks) {
    for (ir::Inst& inst : block.insts) {
      if (inst.op == ir::Op::Barrier &&
          !mayDiverge(code, routine.nodes[inst.origin].fetched.address()))
        inst.mods.flags |= ir::kAligned;
    }
  }
}

}  // namespace margay::sass
