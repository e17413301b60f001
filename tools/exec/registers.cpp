#include "tools/exec/registers.h"

#include <fmt/core.h>

#include "emulator/base/text.h"
#include "emulator/ir/builder.h"
#include "emulator/sass/decode/printer.h"
#include "emulator/sass/listing/instruction_text.h"
#include "emulator/sass/lower/kernel_state.h"
#include "tools/exec/argument.h"
#include "tools/process/failure.h"

namespace margay::tools::exec {
namespace {

using ir::Op;
using ir::Operand;
using ir::RegClass;
using ir::Type;

/// The class of a register of machine code; empty if there is none of that name.
std::optional<RegClass> machineClassOf(std::string_view name) try {
  if (std::ranges::count(sass::kFlagNames, name) != 0) return RegClass::Pred;
  const sass::Operand operand = sass::parseOperand(name);
  const sass::Operand plain{.kind = operand.kind, .number = operand.number};
  if (sass::print(plain) != name) return std::nullopt;
  if (sass::isRegister(plain.kind) && plain.number != sass::kZeroRegister) return RegClass::B32;
  if (sass::isPredicate(plain.kind) && plain.number != sass::kTruePredicate) return RegClass::Pred;
  return std::nullopt;
} catch (const CodeError&) {
  return std::nullopt;
}

/// Machine code has its registers whether it uses them or not.
Operand findRegister(ir::Builder& builder, Isa isa, std::string name) {
  if (isa == Isa::Sass) std::ranges::transform(name, name.begin(), toUpper);
  const std::vector<ir::Register>& registers = builder.body().registers;
  for (const std::string& spelling : {name, "%" + name}) {
    const auto found = std::ranges::find(registers, spelling, &ir::Register::name);
    if (!name.empty() && found != registers.end())
      return Operand::reg(found->cls, static_cast<ir::RegId>(found - registers.begin()));
  }
  if (const auto cls = isa == Isa::Sass ? machineClassOf(name) : std::nullopt)
    return builder.reg(*cls, name);
  failUsage(fmt::format("the kernel has no register {}\n  Name one as the code does, such as {}",
                        quote(name),
                        isa == Isa::Sass ? "R6, P0, UR4, or the carry flag CC.C" : "%r1"));
}

Operand isFirstThread(ir::Builder& builder) {
  using enum ir::Special;
  Operand any = ir::imm32(0);
  for (const ir::Special index : {TidX, TidY, TidZ, BlockIdX, BlockIdY, BlockIdZ})
    any = builder.value(Op::Or, Type::U32, {any, builder.special(index)});
  return builder.compare(ir::Compare::Eq, Type::U32, any, ir::imm32(0));
}

/// Returns the block to which the old entry has moved.
ir::BlockId makeRoomAtEntry(ir::Builder& builder) {
  const ir::BlockId moved = builder.newBlock();
  std::vector<ir::Block>& blocks = builder.body().blocks;
  std::swap(blocks.front(), blocks[moved]);
  for (ir::Block& block : blocks) std::ranges::replace(block.end.successors(), 0U, moved);
  return moved;
}

void save(ir::Builder& builder, Operand reg, DevicePtr address) {
  const Operand wide = reg.cls == RegClass::Pred  ? builder.select(reg, ir::imm64(1), ir::imm64(0))
                       : reg.cls == RegClass::B32 ? builder.extend(Type::U64, Type::U32, reg)
                                                  : reg;
  builder.emit(Op::Store, {.type = Type::U64, .space = ir::Space::Global}, {},
               {ir::imm64(address), ir::imm64(0), wide, ir::imm64(ir::bitsOf(reg.cls))});
}

void saveAtExits(ir::Builder& builder, Isa isa, const RegisterProbes& probes) {
  const ir::BlockId saving = builder.newBlock();
  builder.moveTo(saving);
  for (size_t index = 0; index < probes.watched.size(); ++index) {
    save(builder, findRegister(builder, isa, probes.watched[index]),
         probes.results + index * sizeof(WatchedRegister));
  }
  for (ir::BlockId block = 0; block < saving; ++block) {
    const ir::Terminator end = builder.body().blocks[block].end;
    if (end.kind != ir::Terminator::Kind::Exit) continue;
    builder.moveTo(block);
    builder.setOrigin(end.origin);
    const Operand first = isFirstThread(builder);
    builder.branch(first, saving, builder.newBlock());
  }
}

}  // namespace

void addProbes(ir::Program& program, Isa isa, const RegisterProbes& probes) {
  ir::Builder builder(program);
  if (!probes.settings.empty()) {
    const ir::BlockId entry = makeRoomAtEntry(builder);
    for (const RegisterSetting& setting : probes.settings) {
      const Operand reg = findRegister(builder, isa, setting.name);
      builder.assign(reg, Operand::imm(reg.cls, parseRegisterValue(setting.value, reg.cls)));
    }
    builder.jump(entry);
  }
  if (!probes.watched.empty()) saveAtExits(builder, isa, probes);
}

}  // namespace margay::tools::exec
