#include "tools/debug/agent/replay/debugged_kernel.h"

#include <algorithm>
#include <utility>

#include "emulator/ir/analysis/summary.h"
#include "emulator/ir/builder.h"
#include "emulator/sass/translate/driver_bank.h"
#include "tools/debug/agent/replay/replay.h"

namespace margay::tools::debug {

DebuggedKernel::DebuggedKernel(runtime::LoadedKernel& loaded)
    : MarkedKernel(loaded),
      pc(ir::Builder(ir).reg(ir::RegClass::B32, "$pc")),
      source(loaded, ir),
      traits(std::move(loaded.marked)),
      placement(loaded.placement),
      constants(loaded.module.constants()),
      writesSurfaces(ir::summarise(ir).writesSurfaces) {
  for (size_t index = 0; index < placement.variables.size(); ++index) {
    const Variable& variable = loaded.module.variables()[index];
    symbols.push_back({variable.name, placement.variables[index], variable.size});
  }
  for (const Constant& constant : constants) {
    symbols.push_back({constant.name, placement.constants + constant.offset, constant.size});
  }
  for (const Constant& shared : source.kernel().shared)
    symbols.push_back({shared.name, shared.offset, shared.size, ir::Space::Shared});
  for (ir::Block& block : ir.blocks) {
    trackMarks(block);
    lookAhead(block);
    index(block);
  }
  for (ir::RegId reg = 0; format.isa == Isa::Sass && reg < ir.registers.size(); ++reg)
    nameRegister(0, ir::Operand::reg(ir.registers[reg].cls, reg));
  hasSubroutines = std::ranges::any_of(sites, [&](ir::OriginId id) { return inSubroutine(id); });
  registerFile = interp::layOutRegisters(ir, interp::DeadRegisters::Kept);
  decode(ir::Op::Clock, Replay::readClock);
}

void DebuggedKernel::trackMarks(ir::Block& block) const {
  for (const ir::Inst& inst : std::exchange(block.insts, {})) {
    block.insts.push_back(inst);
    if (inst.op == ir::Op::Mark)
      block.insts.push_back(
          {ir::Op::Mov, {.type = ir::Type::U32}, {pc}, {ir::imm32(inst.origin)}, inst.origin});
  }
}

/// Lanes that leave a block may have to wait, so their program counter moves on as they leave.
void DebuggedKernel::lookAhead(ir::Block& block) {
  using Kind = ir::Terminator::Kind;
  const ir::Terminator& end = block.end;
  if (block.insts.empty() && end.kind == Kind::Jump) return;
  std::vector<ir::Operand> next;
  if (end.kind == Kind::Branch) next.push_back(end.condition);
  if (end.kind == Kind::Exit) next.push_back(ir::imm32(kExited));
  for (const ir::BlockId target : end.successors()) {
    const ir::OriginId first = firstFrom(target);
    next.push_back(first != ir::kNone ? ir::imm32(first) : pc);
    if (format.isa != Isa::Ptx || first == ir::kNone || end.origin >= originCount()) continue;
    if (origin(end.origin).kind == ir::InstructionKind::Jump &&
        (end.kind == Kind::Jump || first != end.origin + 1))
      jumpTargets[siteOf[end.origin]] = first;
  }
  block.insts.push_back({end.kind == Kind::Branch ? ir::Op::Select : ir::Op::Mov,
                         {.type = ir::Type::U32},
                         {pc},
                         next});
}

void DebuggedKernel::index(const ir::Block& block) {
  ir::OriginId following =
      block.end.targetCount() == 1 ? firstFrom(block.end.targets[0]) : ir::kNone;
  for (auto inst = block.insts.rbegin(); inst != block.insts.rend(); ++inst) {
    if (started(*inst) != ir::kNone) following = started(*inst);
    if (inst->origin >= originCount()) continue;
    if (ir::info(inst->op).kind >= ir::OpKind::Collective && following != ir::kNone)
      afterWait[&*inst] = following;
    for (const ir::Operand& operand : inst->dsts) nameRegister(inst->origin, operand);
    for (const ir::Operand& operand : inst->srcs) nameRegister(inst->origin, operand);
  }
  if (block.end.origin < originCount()) nameRegister(block.end.origin, block.end.condition);
}

/// Machine code has one set of registers, and PTX one for each function.
DebuggedKernel::Instance DebuggedKernel::scopeOf(ir::OriginId id) const {
  return format.isa == Isa::Ptx && id < originCount() ? instanceOf(id) : Instance{0, ir::kNone};
}

void DebuggedKernel::nameRegister(ir::OriginId id, const ir::Operand& operand) {
  if (operand.isReg && operand != pc && !ir.registers[operand.id()].name.empty())
    registers_[scopeOf(id)][ir.registers[operand.id()].name] = operand.id();
}

const DebuggedKernel::RegisterNames& DebuggedKernel::registersAt(ir::OriginId id) const {
  const auto found = registers_.find(scopeOf(id));
  return found != registers_.end() ? found->second : noRegisters_;
}

u32 DebuggedKernel::parameterStart() const {
  if (format.isa == Isa::Ptx) return 0;
  return source.kernel().parameterBase.value_or(sass::DriverBank::sizeFor(format.architecture));
}

/// A PTX function's first origin is its heading.
bool DebuggedKernel::isEntry(ir::OriginId id) const {
  const ir::OriginId first = id - (format.isa == Isa::Ptx ? 1 : 0);
  return first == 0 || instanceOf(first - 1) != instanceOf(id);
}

}  // namespace margay::tools::debug
