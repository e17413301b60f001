// AVX2 instructions. A source that is not in a register is read from memory where x86 allows it.
#include "jit/x86/operands.h"

namespace margay::jit::x86 {
namespace {

using Xbyak::Operand;
using Xbyak::Xmm;
using Xbyak::Ymm;

enum class Form : u8 { Commutative, Binary, BinaryImm, Unary, UnaryImm, Shift, Widen, Narrow };

constexpr Form kForms[] = {
#define MARGAY_VECTOR_OP(mnemonic, form) Form::form,
#include "jit/x86/vector_ops.inc"
#undef MARGAY_VECTOR_OP
};

void emitListed(Assembler& as, Code code, const Ymm& dst, const Ymm& first, const Operand& last,
                u8 imm) {
#define MARGAY_Commutative(mnemonic) as.mnemonic(dst, first, last)
#define MARGAY_Binary(mnemonic) as.mnemonic(dst, first, last)
#define MARGAY_BinaryImm(mnemonic) as.mnemonic(dst, first, last, imm)
#define MARGAY_Unary(mnemonic) as.mnemonic(dst, last)
#define MARGAY_UnaryImm(mnemonic) as.mnemonic(dst, last, imm)
#define MARGAY_Shift(mnemonic) as.mnemonic(dst, first, imm)
#define MARGAY_Widen(mnemonic) as.mnemonic(dst, Xmm(first.getIdx()))
#define MARGAY_Narrow(mnemonic) as.mnemonic(Xmm(dst.getIdx()), first)
#define MARGAY_VECTOR_OP(mnemonic, form) \
  case Code::mnemonic: return MARGAY_##form(mnemonic);
  switch (code) {
#include "jit/x86/vector_ops.inc"
    default: return;
  }
#undef MARGAY_VECTOR_OP
}

void encodeListed(Operands& o, const Inst& inst) {
  const Form form = kForms[static_cast<u8>(inst.code)];
  Reg first = inst.src[0], last = inst.src[1];
  if (form == Form::Commutative && !o.regs.find(first).isRegister()) std::swap(first, last);
  if (form == Form::Unary || form == Form::UnaryImm) std::swap(first, last);
  const Location lastPlace = last != kNone ? o.regs.find(last) : Location{};
  const Ymm firstReg = first != kNone ? o.useVector(first) : Ymm();
  const Ymm dst(o.regs.define(inst.dst, {inst.src[0], inst.src[1]}));
  o.withVector(lastPlace, [&](const Operand& operand) {
    emitListed(o.as, inst.code, dst, firstReg, operand, static_cast<u8>(inst.imm));
  });
}

/// The result overwrites a source, so the form is chosen by which of them dies. All forms keep the
/// factors in order, which matters for f64 NaNs.
void encodeFma(Operands& o, const Inst& inst) {
  using Emit = void (Assembler::*)(const Xmm&, const Xmm&, const Operand&);
  static constexpr Emit kForms[3][3] = {
      {&Assembler::vfmadd132ps, &Assembler::vfmadd213ps, &Assembler::vfmadd231ps},
      {&Assembler::vfnmadd132ps, &Assembler::vfnmadd213ps, &Assembler::vfnmadd231ps},
      {&Assembler::vfmadd132pd, &Assembler::vfmadd213pd, &Assembler::vfmadd231pd}};
  constexpr size_t kSecondAndThird[3][2] = {{2, 1}, {0, 2}, {0, 1}};
  std::array<Reg, 3> src{inst.src[0], inst.src[1], inst.src[2]};
  const auto inRegister = [&](size_t i) { return o.regs.find(src[i]).isRegister(); };
  const auto reusable = [&](size_t i) { return inRegister(i) && o.regs.dies(src[i]); };
  if (inst.size == 4 && !inRegister(0)) std::swap(src[0], src[1]);
  // An instruction that has its own rounding is 512 bits wide, and cannot read memory.
  if (inst.imm != 0) std::ranges::for_each(src, [&](Reg reg) { o.regs.use(reg); });
  const size_t overwritten = reusable(2) ? 2 : reusable(0) ? 0 : reusable(1) ? 1 : 2;
  const Location start = o.regs.find(src[overwritten]),
                 third = o.regs.find(src[kSecondAndThird[overwritten][1]]);
  const Ymm second = o.useVector(src[kSecondAndThird[overwritten][0]]);
  const int dst =
      start.isRegister() ? o.regs.define(inst.dst, {src[overwritten]}) : o.regs.define(inst.dst);
  o.as.transfer({Location::Kind::Register, true, static_cast<u64>(dst)}, start);
  const Emit emit = kForms[inst.size == 8 ? 2 : inst.flag ? 1 : 0][overwritten];
  if (inst.imm != 0) {
    // Xbyak 6 refuses a rounding for these, so it is put in the prefix's last byte afterwards.
    constexpr u64 kOwnRounding = 0x10, kRoundingShift = 5, kOtherBits = 0x8f;
    const size_t at = o.as.getSize() + 3;
    (o.as.*emit)(Xbyak::Zmm(dst), Xbyak::Zmm(second.getIdx()), Xbyak::Zmm(third.number()));
    const u64 rounding = kOwnRounding | static_cast<u64>(inst.imm) << kRoundingShift;
    return o.as.rewrite(at, (o.as.getCode()[at] & kOtherBits) | rounding, 1);
  }
  o.withVector(third, [&](const Operand& operand) { (o.as.*emit)(Ymm(dst), second, operand); });
}

void encodeBlend(Operands& o, const Inst& inst) {
  const Location ifSet = o.regs.find(inst.src[1]);
  const Ymm ifClear = o.useVector(inst.src[0]), mask = o.useVector(inst.src[2]);
  const Ymm dst(o.regs.define(inst.dst, {inst.src[0], inst.src[1], inst.src[2]}));
  o.withVector(ifSet, [&](const Operand& operand) {
    if (inst.size == 1) return o.as.vpblendvb(dst, ifClear, operand, mask);
    inst.size == 4 ? o.as.vblendvps(dst, ifClear, operand, mask)
                   : o.as.vblendvpd(dst, ifClear, operand, mask);
  });
}

void broadcast(Assembler& as, u8 size, const Ymm& dst, const Operand& from) {
  size == 8 ? as.vpbroadcastq(dst, from) : as.vpbroadcastd(dst, from);
}

void encodeBroadcast(Operands& o, const Inst& inst) {
  const Location from = o.findScalar(inst.src[0]);
  const Ymm dst(o.regs.define(inst.dst));
  if (!from.isRegister()) return broadcast(o.as, inst.size, dst, o.as.addressOf(from));
  const Xmm low(dst.getIdx());
  o.as.vmovq(low, Xbyak::Reg64(from.number()));
  broadcast(o.as, inst.size, dst, low);
}

void encodeLoad(Operands& o, const Inst& inst) {
  Assembler& as = o.as;
  const Xbyak::Address from = as.ptr[o.address(inst)];
  const Ymm dst(o.regs.define(inst.dst));
  if (inst.code == Code::LoadVector) return as.vmovups(dst, from);
  if (inst.code == Code::LoadBroadcast) return broadcast(as, inst.size, dst, from);
  if (inst.size == 1) return inst.flag ? as.vpmovsxbd(dst, from) : as.vpmovzxbd(dst, from);
  inst.flag ? as.vpmovsxwd(dst, from) : as.vpmovzxwd(dst, from);
}

}  // namespace

void encodeVector(Operands& o, const Inst& inst) {
  Assembler& as = o.as;
  switch (inst.code) {
    case Code::Fma: return encodeFma(o, inst);
    case Code::Blend: return encodeBlend(o, inst);
    case Code::Broadcast: return encodeBroadcast(o, inst);
    case Code::LoadVector:
    case Code::LoadBroadcast:
    case Code::LoadWidened: return encodeLoad(o, inst);
    default:
      if (inst.code < Code::Fma) return encodeListed(o, inst);
  }
  const Ymm first = o.useVector(inst.src[0]),
            second = inst.src[1] != kNone ? o.useVector(inst.src[1]) : Ymm();
  const int dst = o.regs.define(inst.dst, {inst.src[0], inst.src[1]});
  switch (inst.code) {
    case Code::HighHalf: return as.vextracti128(Xmm(dst), first, 1);
    case Code::JoinHalves: return as.vinserti128(Ymm(dst), first, Xmm(second.getIdx()), 1);
    case Code::ToHalves: return as.vcvtps2ph(Xmm(dst), first, static_cast<u8>(inst.imm));
    case Code::FirstElement:
      return inst.size == 8 ? as.vmovq(Xbyak::Reg64(dst), Xmm(first.getIdx()))
                            : as.vmovd(Xbyak::Reg32(dst), Xmm(first.getIdx()));
    default:
      return inst.size == 1 ? as.vpmovmskb(Xbyak::Reg32(dst), first)
                            : as.vmovmskps(Xbyak::Reg32(dst), first);
  }
}

}  // namespace margay::jit::x86
