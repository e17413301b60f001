// Branches, and the instructions that end a function or a thread.
#include "emulator/ptx/lower/function_state.h"
#include "emulator/ptx/lower/opcodes.h"

namespace margay::ptx {
namespace {

/// What follows an instruction that ends its block can be reached only through a label.
void startUnreachable(Context& context) { context.builder().moveTo(context.builder().newBlock()); }

const Label& readLabel(Context& context, const Operand& name, Label::Kind kind,
                       std::string_view what) {
  const Label* label = isPlainName(name) && name.selector.empty()
                           ? context.function().findLabel(name.name)
                           : nullptr;
  if (!label || label->kind != kind) context.failExpected(name, what);
  return *label;
}

ir::BlockId readTarget(Context& context, const Operand& name) {
  return context.function().blockOf(readLabel(context, name, Label::Kind::Code, "a label"));
}

void lowerBranch(Context& context) {
  context.function().origin().kind = ir::InstructionKind::Jump;
  context.take("uni");
  context.builder().jump(readTarget(context, context.operand(0)));
  startUnreachable(context);
}

void lowerIndexedBranch(Context& context) {
  context.function().origin().kind = ir::InstructionKind::IndirectJump;
  ir::Builder& builder = context.builder();
  context.require("idx");
  context.take("uni");
  const Label& list =
      readLabel(context, context.operand(1), Label::Kind::BranchTargets, "a .branchtargets list");
  context.function().kernel().chargeTransfers(list.targets.size(), context.instruction().position);
  std::vector<std::pair<u64, ir::BlockId>> cases;
  for (const std::string& target : list.targets) {
    const Operand name{.kind = Operand::Kind::Name, .position = list.position, .name = target};
    cases.emplace_back(cases.size(), readTarget(context, name));
  }
  const ir::BlockId outside = builder.newBlock();
  builder.dispatch(context.read(0, Type::U32), std::move(cases), outside);
  builder.moveTo(outside);
  builder.trap(ir::TrapKind::BadJump);
  startUnreachable(context);
}

void lowerReturn(Context& context) {
  context.function().origin().kind = ir::InstructionKind::Return;
  context.take("uni");
  context.function().emitReturn();
  startUnreachable(context);
}

void lowerExit(Context& context) {
  context.function().origin().kind = ir::InstructionKind::Exit;
  context.builder().exit();
  startUnreachable(context);
}

template <ir::TrapKind kind>
void lowerTrap(Context& context) {
  context.builder().trap(kind);
  startUnreachable(context);
}

/// No profiler counts these events.
void lowerEvent(Context& context) {
  const u64 limit = context.take("mask") ? 0xffff : 15;
  if (context.immediate(0) > limit) context.fail(context.operand(0), "there are only 16 events");
}

constexpr Opcode kOpcodes[] = {
    {"bra", lowerBranch},
    {"brx", lowerIndexedBranch},
    {"ret", lowerReturn},
    {"exit", lowerExit},
    {"trap", lowerTrap<ir::TrapKind::Trap>},
    {"brkpt", lowerTrap<ir::TrapKind::Breakpoint>},
    {"pmevent", lowerEvent},
};

}  // namespace

std::span<const Opcode> controlOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
