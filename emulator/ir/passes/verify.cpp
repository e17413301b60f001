// Checks what the engines take on trust, so that a fault in lowering cannot corrupt the host.
#include <algorithm>

#include "emulator/base/code_error.h"
#include "emulator/ir/builder.h"
#include "emulator/ir/mma.h"
#include "emulator/ir/passes/passes.h"
#include "emulator/ir/printer.h"
#include "emulator/ir/texture_mods.h"

namespace margay::ir {
namespace {

using Classes = std::vector<RegClass>;

Classes pureSources(Op op, const Mods& mods) {
  const RegClass t = classOf(mods.type);
  switch (op) {
    case Op::Mov:
    case Op::Popc:
    case Op::Clz:
    case Op::Brev:
    case Op::FSqrt:
    case Op::FNeg:
    case Op::FAbs:
    case Op::FRound: return {t};
    case Op::Convert: return {classOf(mods.from)};
    case Op::Select: return {RegClass::Pred, t, t};
    case Op::Shl:
    case Op::Shr: return {t, RegClass::B32};
    case Op::Pack: return {RegClass::B32, RegClass::B32};
    case Op::Permute:
    case Op::NthSetBit:
    case Op::FFma: return {t, t, t};
    default: return {t, t};
  }
}

bool wellFormedPure(const Inst& inst) {
  if (inst.dsts.size() != 1 || inst.dsts[0].cls != resultClass(inst.op, inst.mods)) return false;
  if (inst.op == Op::Extend) {
    return inst.srcs.size() == 1 && bitsOf(inst.srcs[0].cls) >= bitsOf(inst.mods.from);
  }
  return std::ranges::equal(inst.srcs, pureSources(inst.op, inst.mods), {}, &Operand::cls);
}

bool wellFormedAccess(const Inst& inst) {
  if (inst.srcs.size() < 2 || inst.srcs[1].isReg || inst.srcs[0].cls == RegClass::Pred)
    return false;
  const u32 bits = bitsOf(inst.mods.type);
  const std::span values =
      inst.op == Op::Load ? std::span(inst.dsts) : std::span(inst.srcs).subspan(2);
  const bool banked = inst.mods.space == Space::Const;
  if (banked && (inst.op != Op::Load || inst.mods.aux >= kBankCount)) return false;
  return bits >= 8 && !values.empty() && values.size() * bits <= 256 &&
         (inst.op == Op::Atomic || (values.size() & (values.size() - 1)) == 0) &&
         std::ranges::all_of(values, [&](const Operand& v) { return bitsOf(v.cls) >= bits; });
}

bool allOfClass(std::span<const Operand> operands, RegClass cls) {
  return std::ranges::all_of(operands, [&](const Operand& v) { return v.cls == cls; });
}

bool wellFormedMma(const Inst& inst) {
  if (!isMma(inst.mods)) return false;
  const auto form = MmaForm::of(inst.mods);
  const u32 values = form.aCount() + form.bCount() + form.sumCount(inst.mods.from) + form.sparse;
  const RegClass cls = classOf(inst.mods.type);
  return inst.dsts.size() == form.sumCount(inst.mods.type) && inst.srcs.size() == 1 + values &&
         allOfClass(inst.dsts, cls) && allOfClass(std::span(inst.srcs).subspan(1), cls);
}

bool wellFormedMatrixMove(const Inst& inst) {
  if (inst.srcs.size() < 3) return false;
  const std::span matrices =
      inst.op == Op::LoadMatrix ? std::span(inst.dsts) : std::span(inst.srcs).subspan(3);
  return matrices.size() <= kQuad && allOfClass(matrices, RegClass::B32);
}

bool wellFormedSurfaceAccess(const Inst& inst) {
  if (inst.srcs.size() < SurfaceSources::kCount) return false;
  const size_t count =
      inst.op == Op::SurfaceLoad ? inst.dsts.size() : inst.srcs.size() - SurfaceSources::kCount;
  const u32 bits = bitsOf(inst.mods.type);
  if (inst.op == Op::SurfaceReduce) return count == 1 && bits >= 32;
  return bits >= 8 && std::has_single_bit(count) && count * bits <= 128;
}

bool wellFormed(const Inst& inst) {
  const size_t dsts = inst.dsts.size(), srcs = inst.srcs.size();
  switch (inst.op) {
    case Op::Load:
    case Op::Store:
    case Op::Atomic: return wellFormedAccess(inst);
    case Op::Copy: return dsts == 0 && srcs == 7;
    case Op::MBarrier: return dsts == 1 && srcs == 4;
    case Op::Mma: return wellFormedMma(inst);
    case Op::LoadMatrix:
    case Op::StoreMatrix: return wellFormedMatrixMove(inst);
    case Op::TextureSample:
    case Op::TextureGather:
    case Op::TextureFetch:
      return dsts == 4 && srcs == TextureSources::kCount &&
             fromAux<TextureMods>(inst.mods).channel < 4;
    case Op::TextureSize:
    case Op::SurfaceSize: return dsts == 3 && srcs == 2;
    case Op::SurfaceLoad:
    case Op::SurfaceStore:
    case Op::SurfaceReduce: return wellFormedSurfaceAccess(inst);
    case Op::Special:
    case Op::Clock:
    case Op::ActiveMask: return dsts == 1 && srcs == 0;
    case Op::ReadLane: return dsts == 1 && srcs == 2;
    case Op::WarpSync:
    case Op::Reconverge: return dsts <= 1 && srcs == 1;
    case Op::Shuffle: return dsts == 2 && srcs == 4;
    case Op::Ballot:
    case Op::Match:
    case Op::Redux: return dsts == 1 && srcs == 2;
    case Op::Barrier: {
      const size_t reduces = inst.mods.as<BarrierMode>() >= BarrierMode::Popc ? 1 : 0;
      return dsts == reduces && srcs == 2 + reduces;
    }
    case Op::Call: return false;
    default:
      if (info(inst.op).kind == OpKind::Collective) return srcs >= 1;
      return info(inst.op).kind != OpKind::Pure || wellFormedPure(inst);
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
          !wellFormed(inst)) {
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
