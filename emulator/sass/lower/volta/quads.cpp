#include "emulator/sass/lower/volta/quads.h"

#include <algorithm>

#include "emulator/sass/lower/volta/lower.h"

namespace margay::sass {
namespace {

constexpr u32 kQuadLanes = 4;

const Quad::Register* findVarying(KernelState& kernel, const Operand& operand) {
  const auto& registers = kernel.quad()->registers;
  const auto found = registers.find(operand.number);
  return operand.kind == OperandKind::Register && found != registers.end() ? &found->second
                                                                           : nullptr;
}

/// The group stays as it is throughout, so saving and restoring it changes nothing.
void lowerGroupMove(Context& context) {
  std::optional<Quad>& quad = context.kernel().quad();
  context.require("32");
  const bool saves = context.next().kind == OperandKind::Barrier;
  context.next();
  if (context.take("PQUAD")) {
    quad.emplace();
  } else if (!saves) {
    if (!quad) context.fail("it only restores MACTIVE after .PQUAD");
    quad.reset();
  }
}

void lowerBroadcast(Context& context) {
  constexpr u64 kWithinQuad = 0x1c03;
  context.require("IDX");
  context.skipPredicate();
  const Operand &result = context.next(), &source = context.next();
  const Expr lane = context.source(Type::U32);
  if (!lane.isConstant() || !context.source(Type::U32).is(kWithinQuad))
    context.fail("after BMOV.PQUAD, it only reads a fixed lane of the quad");
  const Quad::Register* varying = findVarying(context.kernel(), source);
  context.write(result, varying != nullptr
                            ? lane.like(varying->lanes[lane.operand().bits % kQuadLanes])
                            : context.read(source, Type::U32));
}

void lowerForEachLane(KernelState& kernel, const Instruction& instruction) {
  const Operand& result = instruction.operands.front();
  const GuardedLowering* how = findLowering(instruction.mnemonic);
  if (how == nullptr || !how->pure || result.kind != OperandKind::Register)
    Context(kernel, instruction).fail("it is not supported after BMOV.PQUAD");
  Quad::Register made;
  const ir::Operand reg = kernel.reg(result.kind, result.number);
  const auto copy = [&] { return kernel.builder().value(ir::Op::Mov, Type::U32, {reg}); };
  const ir::Operand before = copy();
  for (u32 lane = 0; lane < kQuadLanes; ++lane) {
    kernel.assign(result.kind, result.number, before);
    viewQuadLane(kernel, lane);
    lowerInstruction(kernel, instruction);
    made.lanes[lane] = copy();
  }
  made.version = kernel.writesTo(result.number);
  kernel.quad()->registers[result.number] = made;
}

}  // namespace

bool lowerInQuad(KernelState& kernel, const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  const auto& operands = instruction.operands;
  if (name == "BMOV" && std::ranges::count(operands, kGroupName, &Operand::name) != 0) {
    lowerGuarded(kernel, instruction, {lowerGroupMove, true});
    return true;
  }
  if (!kernel.quad()) return false;
  std::erase_if(kernel.quad()->registers, [&](const auto& entry) {
    return entry.second.version != kernel.writesTo(entry.first);
  });
  if (name == "TEX") return false;
  const auto varies = [&](const Operand& source) { return findVarying(kernel, source) != nullptr; };
  if (name == "SHFL") {
    lowerGuarded(kernel, instruction, {lowerBroadcast, true});
  } else if (name == "FSWZADD" ||
             (!operands.empty() && std::any_of(operands.begin() + 1, operands.end(), varies))) {
    lowerForEachLane(kernel, instruction);
  } else {
    return false;
  }
  return true;
}

void viewQuadLane(KernelState& kernel, u32 lane) {
  kernel.quad()->viewed = lane;
  for (auto& [number, varying] : kernel.quad()->registers) {
    kernel.assign(OperandKind::Register, number, varying.lanes[lane]);
    varying.version = kernel.writesTo(number);
  }
}

Expr placeInQuad(Context& context) {
  if (const std::optional<Quad>& quad = context.kernel().quad())
    return context.constant(Type::U32, quad->viewed);
  return context.expr(Type::U32, context.builder().special(ir::Special::LaneId)) & (kQuadLanes - 1);
}

}  // namespace margay::sass
