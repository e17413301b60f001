// General-register instructions, moves and stores.
#include "jit/x86/operands.h"

namespace margay::jit::x86 {
namespace {

using Xbyak::Operand;
using Xbyak::Reg32;
using Xbyak::Reg32e;
using Xbyak::Reg64;

Location inRegister(int number, File file = File::Scalar) {
  return {Location::Kind::Register, file, static_cast<u64>(number)};
}

void encodeMove(Operands& o, const Inst& inst) {
  const Location from = o.regs.find(inst.src[0]);
  o.as.transfer(inRegister(o.regs.define(inst.dst, {inst.src[0]}), from.file), from);
}

template <class Source>
void arithmetic(Assembler& as, Code code, const Reg32e& dst, const Source& source) {
  switch (code) {
    case Code::Add: return as.add(dst, source);
    case Code::Sub: return as.sub(dst, source);
    case Code::And: return as.and_(dst, source);
    case Code::Or: return as.or_(dst, source);
    case Code::Xor: return as.xor_(dst, source);
    default:
      if constexpr (std::is_integral_v<Source>) {
        as.imul(dst, dst, static_cast<int>(source));
      } else {
        as.imul(dst, source);
      }
  }
}

void encodeArithmetic(Operands& o, const Inst& inst) {
  Reg first = inst.src[0], second = inst.src[1];
  const bool swapHelps = o.function.regs[first].home == RegInfo::Home::Immediate ||
                         (!o.regs.dies(first) && o.regs.dies(second) &&
                          o.function.regs[second].home == RegInfo::Home::None);
  if (inst.code != Code::Sub && swapHelps) std::swap(first, second);
  const Location right = o.findScalar(second, inst.size), left = o.regs.find(first);
  const Reg32e dst = Operands::sized(
      left.isRegister() ? o.regs.define(inst.dst, {first}) : o.regs.define(inst.dst), inst.size);
  if (inst.code == Code::Add && left.isRegister() && left.number() != dst.getIdx() &&
      right.kind == Location::Kind::Immediate) {
    const auto offset = static_cast<size_t>(static_cast<s32>(right.value));
    return o.as.lea(dst, o.as.ptr[Reg64(left.number()) + offset]);
  }
  o.as.transfer(inRegister(dst.getIdx()), left);
  if (right.kind == Location::Kind::Immediate)
    return arithmetic(o.as, inst.code, dst, static_cast<u32>(right.value));
  o.withScalar(right, inst.size,
               [&](const Operand& operand) { arithmetic(o.as, inst.code, dst, operand); });
}

void encodeShift(Operands& o, const Inst& inst) {
  Assembler& as = o.as;
  const RegInfo& count = o.function.regs[inst.src[1]];
  const Location value = o.findScalar(inst.src[0]);
  if (count.home == RegInfo::Home::Immediate) {
    const Reg32e dst = Operands::sized(o.regs.define(inst.dst, {inst.src[0]}), inst.size);
    const auto by = static_cast<int>(count.value % (inst.size * 8U));
    as.transfer(inRegister(dst.getIdx()), value);
    return inst.code == Code::ShiftLeft    ? as.shl(dst, by)
           : inst.code == Code::ShiftRight ? as.shr(dst, by)
                                           : as.sar(dst, by);
  }
  const Reg32e by = o.useScalar(inst.src[1], inst.size),
               dst =
                   Operands::sized(o.regs.define(inst.dst, {inst.src[0], inst.src[1]}), inst.size);
  o.withScalar(value, inst.size, [&](const Operand& operand) {
    inst.code == Code::ShiftLeft    ? as.shlx(dst, operand, by)
    : inst.code == Code::ShiftRight ? as.shrx(dst, operand, by)
                                    : as.sarx(dst, operand, by);
  });
}

void extend(Assembler& as, int dst, u32 size, const Operand& from, bool isSigned) {
  if (from.isBit(32))
    return isSigned && size == 8 ? as.movsxd(Reg64(dst), from) : as.mov(Reg32(dst), from);
  if (from.isBit(64)) return as.mov(Reg64(dst), from);
  isSigned ? as.movsx(Operands::sized(dst, size), from) : as.movzx(Reg32(dst), from);
}

/// Instructions that write their result only after reading all their sources, from registers.
void encodeSimple(Operands& o, const Inst& inst) {
  Assembler& as = o.as;
  const Reg32e first = o.useScalar(inst.src[0], inst.size),
               second = inst.src[1] != kNone ? o.useScalar(inst.src[1], inst.size) : first;
  const Reg32e dst =
      Operands::sized(o.regs.define(inst.dst, {inst.src[0], inst.src[1]}), inst.size);
  switch (inst.code) {
    case Code::AndNot: return as.andn(dst, first, second);
    case Code::RotateRight: return as.rorx(dst, first, static_cast<u8>(inst.imm));
    case Code::Divide:
      as.mov(as.eax, first);
      as.xor_(as.edx, as.edx);
      as.div(second);
      return as.mov(dst, as.eax);
    case Code::CountOnes: return as.popcnt(dst, first);
    case Code::CountLeadingZeros: return as.lzcnt(dst, first);
    case Code::CountTrailingZeros: return as.tzcnt(dst, first);
    default:
      return extend(as, dst.getIdx(), inst.size,
                    narrowed(first.getIdx(), static_cast<u32>(inst.imm)), inst.flag);
  }
}

void encodeChoose(Operands& o, const Inst& inst) {
  using Emit = void (Assembler::*)(const Xbyak::Reg&, const Operand&);
  static constexpr Emit kMoves[] = {&Assembler::cmove,  &Assembler::cmovne, &Assembler::cmovl,
                                    &Assembler::cmovle, &Assembler::cmovg,  &Assembler::cmovge,
                                    &Assembler::cmovb,  &Assembler::cmovbe, &Assembler::cmova,
                                    &Assembler::cmovae, &Assembler::cmove,  &Assembler::cmovne};
  Assembler& as = o.as;
  const Reg32e left = o.useScalar(inst.src[0], inst.size);
  const Location right = o.findScalar(inst.src[1], inst.size), ifTrue = o.findScalar(inst.src[2]),
                 ifFalse = o.regs.find(inst.src[3]);
  const Reg64 dst(ifFalse.isRegister() ? o.regs.define(inst.dst, {inst.src[3]})
                                       : o.regs.define(inst.dst));
  encodeTest(o, inst, left, right);
  as.transfer(inRegister(dst.getIdx()), ifFalse);
  o.withScalar(ifTrue, 8, [&](const Operand& operand) {
    (as.*kMoves[static_cast<u8>(inst.condition)])(dst, operand);
  });
}

void encodeLoad(Operands& o, const Inst& inst) {
  const Xbyak::RegExp address = o.address(inst);
  const int dst = o.regs.define(inst.dst, {inst.src[0], inst.src[1]});
  extend(o.as, dst, inst.size, Xbyak::AddressFrame(inst.size * 8U)[address], false);
}

void encodeStore(Operands& o, const Inst& inst) {
  Assembler& as = o.as;
  const Xbyak::RegExp address = o.address(inst);
  if (!o.function.isVector(inst.src[2])) {
    const Location value = o.findScalar(inst.src[2], inst.size);
    if (value.kind == Location::Kind::Immediate)
      return as.mov(Xbyak::AddressFrame(inst.size * 8U)[address],
                    value.value & lowBits(inst.size * 8U));
    return as.mov(as.ptr[address], narrowed(o.regs.use(inst.src[2]), inst.size));
  }
  const Xbyak::Ymm value = o.useVector(inst.src[2]);
  if (inst.code == Code::StoreMasked && !as.hasMasks())
    return as.vmaskmovps(as.ptr[address], o.useVector(inst.src[3]), value);
  const Xbyak::Address to =
      inst.src[3] != kNone ? as.ptr[address] | o.useMask(inst.src[3]) : as.ptr[address];
  if (inst.code == Code::StoreNarrowed)
    return inst.size == 1 ? as.vpmovdb(to, value) : as.vpmovdw(to, value);
  if (inst.size == as.vectorBytes()) return as.vmovups(to, value);
  inst.size == 16 ? as.vmovups(to, Xbyak::Xmm(value.getIdx()))
                  : as.vmovq(to, Xbyak::Xmm(value.getIdx()));
}

}  // namespace

void encodeTest(Operands& o, const Inst& inst, const Reg32e& left, const Location& right) {
  const bool testsBits = inst.condition >= Condition::Disjoint;
  const auto immediate = static_cast<u32>(right.value);
  if (right.kind == Location::Kind::Immediate)
    return testsBits ? o.as.test(left, immediate) : o.as.cmp(left, immediate);
  o.withScalar(right, inst.size, [&](const Operand& operand) {
    testsBits ? o.as.test(operand, left) : o.as.cmp(left, operand);
  });
}

void encodeScalar(Operands& o, const Inst& inst) {
  switch (inst.code) {
    case Code::Move: return encodeMove(o, inst);
    case Code::Add:
    case Code::Sub:
    case Code::Mul:
    case Code::And:
    case Code::Or:
    case Code::Xor: return encodeArithmetic(o, inst);
    case Code::ShiftLeft:
    case Code::ShiftRight:
    case Code::ShiftRightSigned: return encodeShift(o, inst);
    case Code::Choose: return encodeChoose(o, inst);
    case Code::Load: return encodeLoad(o, inst);
    case Code::Store:
    case Code::StoreMasked:
    case Code::StoreNarrowed: return encodeStore(o, inst);
    case Code::Prefetch: return o.as.prefetcht0(o.as.ptr[o.address(inst)]);
    case Code::SetFloatMode: return o.as.vldmxcsr(o.as.inContext(static_cast<size_t>(inst.imm)));
    case Code::Fence:  // A locked op orders ordinary memory as mfence does, and costs less.
      o.as.lock();
      return o.as.or_(o.as.dword[o.as.rsp], 0);
    default: return encodeSimple(o, inst);
  }
}

}  // namespace margay::jit::x86
