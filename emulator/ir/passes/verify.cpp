// Checks what the engines take on trust, so that a fault in lowering cannot corrupt the host.
#include <algorithm>
#include <bit>

#include "emulator/base/code_error.h"
#include "emulator/ir/mma.h"
#include "emulator/ir/passes/passes.h"
#include "emulator/ir/printer.h"
#include "emulator/ir/signature.h"
#include "emulator/ir/texture_mods.h"
#include "emulator/ir/warpgroup_mma.h"

namespace margay::ir {
namespace {

bool meets(const Operand& operand, Constraint constraint, const Mods& mods) {
  switch (constraint) {
    case Constraint::Any: return true;
    case Constraint::Immediate: return !operand.isReg;
    case Constraint::Word: return operand.cls != RegClass::Pred;
    case Constraint::HoldsT: return bitsOf(operand.cls) >= bitsOf(mods.type);
    case Constraint::HoldsFrom: return bitsOf(operand.cls) >= bitsOf(mods.from);
    default: return operand.cls == classOf(constraint, mods);
  }
}

bool matches(std::span<const Operand> operands, const OperandList& list, const Mods& mods) {
  for (const auto& [constraint, least, most] : list) {
    if (most == 0) break;
    const size_t count =
        most == OperandRun::kUnlimited ? operands.size() : std::min<size_t>(most, operands.size());
    if (count < least) return false;
    for (const Operand& operand : operands.first(count)) {
      if (!meets(operand, constraint, mods)) return false;
    }
    operands = operands.subspan(count);
  }
  return operands.empty();
}

bool hasItsSignature(const Inst& inst) {
  const Signature& signature = signatureOf(inst.op);
  return (signature.types & typeSet({inst.mods.type})) != 0 &&
         matches(inst.dsts, signature.results, inst.mods) &&
         matches(inst.srcs, signature.sources, inst.mods);
}

/// What no signature can say: where the counts of operands and the modifiers limit each other.
bool suitsItsModifiers(const Inst& inst) {
  constexpr u32 kMostAccessBits = 256, kMostSurfaceBits = 128;
  const Mods& mods = inst.mods;
  const size_t dsts = inst.dsts.size(), srcs = inst.srcs.size();
  const auto isVector = [&](size_t count, u32 mostBits) {
    return std::has_single_bit(count) && count * bitsOf(mods.type) <= mostBits;
  };
  switch (inst.op) {
    case Op::Load:
      return isVector(dsts, kMostAccessBits) &&
             (mods.space != Space::Const || mods.aux < kBankCount);
    case Op::Store:
    case Op::Atomic: return isVector(srcs - 2, kMostAccessBits) && mods.space != Space::Const;
    case Op::TextureSample:
    case Op::TextureGather:
    case Op::TextureFetch: return fromAux<TextureMods>(mods).channel < dsts;
    case Op::SurfaceLoad: return isVector(dsts, kMostSurfaceBits);
    case Op::SurfaceStore: return isVector(srcs - SurfaceSources::kCount, kMostSurfaceBits);
    case Op::SurfaceReduce: return bitsOf(mods.type) >= 32;
    case Op::Barrier:
      return dsts == (mods.as<BarrierMode>() >= BarrierMode::Popc ? 1U : 0U) && srcs == 2 + dsts;
    case Op::Mma: {
      const auto form = MmaForm::of(mods);
      return isMma(mods) && dsts == form.sumCount(mods.type) &&
             srcs == 1 + form.aCount() + form.bCount() + form.sumCount(mods.from) +
                         form.scaleSources() + form.sparse;
    }
    case Op::WarpgroupMma: {
      const auto form = WarpgroupForm::of(mods);
      return isWarpgroupMma(mods) && dsts == form.sumCount(mods.type) &&
             srcs == form.sourceCount(mods.type);
    }
    default: return true;
  }
}

}  // namespace

void verify(const Program& program) {
  const auto fail = [&](const std::string& what, OriginId origin) {
    const std::string from =
        origin < program.origins.size() ? " from `" + program.origins[origin].text + "`" : "";
    throw CodeError(CodeError::Kind::Unsupported,
                    "internal error: malformed IR in " + program.name + ": " + what + from);
  };
  const auto declared = [&](const Operand& v) {
    return !v.isReg ||
           (v.bits < program.registers.size() && program.registers[v.id()].cls == v.cls);
  };
  if (program.blocks.empty()) fail("no blocks", kNone);
  for (const Block& block : program.blocks) {
    for (const Inst& inst : block.insts) {
      if (!std::ranges::all_of(inst.dsts, &Operand::isReg) ||
          !std::ranges::all_of(inst.dsts, declared) || !std::ranges::all_of(inst.srcs, declared) ||
          !hasItsSignature(inst) || !suitsItsModifiers(inst)) {
        fail(print(program, inst), inst.origin);
      }
    }
    const Terminator& end = block.end;
    bool valid = end.kind != Terminator::Kind::Return && declared(end.condition);
    if (end.kind == Terminator::Kind::Branch) valid &= end.condition.cls == RegClass::Pred;
    for (BlockId target : end.successors()) valid &= target < program.blocks.size();
    if (!valid) fail("the end of a block", end.origin);
  }
}

}  // namespace margay::ir
