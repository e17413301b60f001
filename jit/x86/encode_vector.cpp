// Vector instructions. A source that is not in a register is read from memory where x86 allows it.
#include "jit/x86/operands.h"

namespace margay::jit::x86 {
namespace {

using Xbyak::Operand;
using Xbyak::Xmm;
using Xbyak::Ymm;
using Xbyak::Zmm;

enum class Form : u8 { Commutative, Binary, BinaryImm, Unary, UnaryImm, Shift, Widen, Narrow };

constexpr Form kForms[] = {
#define MARGAY_VECTOR_OP(mnemonic, wide, form, element) Form::form,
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
#define MARGAY_Widen(mnemonic) as.mnemonic(dst, as.half(first.getIdx()))
#define MARGAY_Narrow(mnemonic) as.mnemonic(as.half(dst.getIdx()), first)
#define MARGAY_VECTOR_OP(mnemonic, wide, form, element) \
  case Code::mnemonic:                                  \
    if (as.hasMasks()) return MARGAY_##form(wide);      \
    return MARGAY_##form(mnemonic);
  switch (code) {
#include "jit/x86/vector_ops.inc"
    default: return;
  }
#undef MARGAY_VECTOR_OP
}

/// Gives the instruction that starts there a rounding of its own. Its operands must be registers.
/// Xbyak 6 refuses one for some instructions, so this puts it in the prefix's last byte.
void setRounding(Assembler& as, size_t start, s64 round) {
  constexpr u64 kOwnRounding = 0x10, kRoundingShift = 5, kOtherBits = 0x8f;
  const u64 rounding = kOwnRounding | static_cast<u64>(round) << kRoundingShift;
  as.rewrite(start + 3, (as.getCode()[start + 3] & kOtherBits) | rounding, 1);
}

/// The result of an instruction whose last two sources are a background and a mask.
Ymm defineMasked(Operands& o, const Inst& inst) {
  const Xbyak::Opmask mask = o.useMask(inst.src[3]);
  return o.defineOver(inst.dst, inst.src[2]) | mask;
}

void encodeListed(Operands& o, const Inst& inst) {
  const Form form = kForms[static_cast<u8>(inst.code)];
  Reg first = inst.src[0], last = inst.src[1];
  if (form == Form::Commutative && !o.regs.find(first).isRegister()) std::swap(first, last);
  if (form == Form::Unary || form == Form::UnaryImm) std::swap(first, last);
  const bool rounds = form == Form::Unary && inst.imm != 0;
  if (rounds) o.regs.use(last);
  const Location lastPlace = last != kNone ? o.regs.find(last) : Location{};
  const Ymm firstReg = first != kNone ? o.useVector(first) : Ymm();
  const Ymm dst = inst.src[3] != kNone
                      ? defineMasked(o, inst)
                      : o.as.whole(o.regs.define(inst.dst, {inst.src[0], inst.src[1]}));
  const size_t start = o.as.getSize();
  o.withVector(lastPlace, [&](const Operand& operand) {
    emitListed(o.as, inst.code, dst, firstReg, operand, static_cast<u8>(inst.imm));
  });
  if (rounds) setRounding(o.as, start, inst.imm);
}

/// The result overwrites a source, so the form is chosen by which of them dies. All forms keep the
/// factors in order, which matters for f64 NaNs.
void encodeFma(Operands& o, const Inst& inst) {
  using Emit = void (Assembler::*)(const Xmm&, const Xmm&, const Operand&);
  static constexpr Emit kForms[4][3] = {
      {&Assembler::vfmadd132ps, &Assembler::vfmadd213ps, &Assembler::vfmadd231ps},
      {&Assembler::vfnmadd132ps, &Assembler::vfnmadd213ps, &Assembler::vfnmadd231ps},
      {&Assembler::vfmadd132pd, &Assembler::vfmadd213pd, &Assembler::vfmadd231pd},
      {&Assembler::vfnmadd132pd, &Assembler::vfnmadd213pd, &Assembler::vfnmadd231pd}};
  constexpr size_t kSecondAndThird[3][2] = {{2, 1}, {0, 2}, {0, 1}};
  std::array<Reg, 3> src{inst.src[0], inst.src[1], inst.src[2]};
  const auto reusable = [&](size_t i) { return o.isReusable(src[i]); };
  if (inst.size == 4 && !o.regs.find(src[0]).isRegister()) std::swap(src[0], src[1]);
  // An instruction that has its own rounding cannot read memory.
  if (inst.imm != 0) std::ranges::for_each(src, [&](Reg reg) { o.regs.use(reg); });
  const size_t overwritten = reusable(2) ? 2 : reusable(0) ? 0 : reusable(1) ? 1 : 2;
  o.regs.find(src[overwritten]);
  const Location third = o.regs.find(src[kSecondAndThird[overwritten][1]]);
  const Ymm second = o.useVector(src[kSecondAndThird[overwritten][0]]);
  const Ymm dst = o.defineOver(inst.dst, src[overwritten]);
  const Emit emit = kForms[(inst.size == 8 ? 2 : 0) + (inst.flag ? 1 : 0)][overwritten];
  const size_t start = o.as.getSize();
  o.withVector(third, [&](const Operand& operand) { (o.as.*emit)(dst, second, operand); });
  if (inst.imm != 0) setRounding(o.as, start, inst.imm);
}

void encodeBlend(Operands& o, const Inst& inst) {
  Assembler& as = o.as;
  const Location ifSet = o.regs.find(inst.src[1]);
  const Ymm ifClear = o.useVector(inst.src[0]);
  const int mask = o.regs.use(inst.src[2]);
  const Ymm dst = as.whole(o.regs.define(inst.dst, {inst.src[0], inst.src[1], inst.src[2]}));
  o.withVector(ifSet, [&](const Operand& operand) {
    if (as.hasMasks()) {
      const Ymm masked = dst | Xbyak::Opmask(mask);
      return inst.size == 1   ? as.vpblendmb(masked, ifClear, operand)
             : inst.size == 4 ? as.vpblendmd(masked, ifClear, operand)
                              : as.vpblendmq(masked, ifClear, operand);
    }
    inst.size == 1   ? as.vpblendvb(dst, ifClear, operand, Ymm(mask))
    : inst.size == 4 ? as.vblendvps(dst, ifClear, operand, Ymm(mask))
                     : as.vblendvpd(dst, ifClear, operand, Ymm(mask));
  });
}

void encodeCompare(Operands& o, const Inst& inst) {
  Assembler& as = o.as;
  const Location last = o.regs.find(inst.src[1]);
  const Ymm first = o.useVector(inst.src[0]);
  const int dst = o.regs.define(inst.dst, {inst.src[0], inst.src[1]});
  const auto into = [&](const auto& result) {
    o.withVector(last, [&](const Operand& second) {
      const auto predicate = static_cast<u8>(inst.imm);
      inst.size == 8 ? as.vcmppd(result, first, second, predicate)
                     : as.vcmpps(result, first, second, predicate);
    });
  };
  as.hasMasks() ? into(Xbyak::Opmask(dst)) : into(Ymm(dst));
}

/// It overwrites either its indices or its first table.
void encodePermuteTwo(Operands& o, const Inst& inst) {
  const Location high = o.regs.find(inst.src[2]);
  const Reg indices = inst.src[0], low = inst.src[1];
  const bool keepsIndices = o.regs.find(indices).isRegister() && !o.regs.dies(indices) &&
                            (o.isReusable(low) || !o.regs.find(low).isRegister());
  const Ymm second = o.useVector(keepsIndices ? indices : low);
  const Ymm dst = o.defineOver(inst.dst, keepsIndices ? low : indices);
  o.withVector(high, [&](const Operand& third) {
    keepsIndices ? o.as.vpermt2d(dst, second, third) : o.as.vpermi2d(dst, second, third);
  });
}

/// The sources are put in the order that needs no move and no load, and the table follows them.
void encodeTernary(Operands& o, const Inst& inst) {
  std::array<size_t, 3> order{0, 1, 2};
  std::ranges::stable_sort(order, {}, [&](size_t i) {
    return o.isReusable(inst.src[i]) ? 0 : o.regs.find(inst.src[i]).isRegister() ? 1 : 2;
  });
  u8 table = 0;
  for (u32 row = 0; row < 8; ++row) {
    u32 original = 0;
    for (size_t i = 0; i < order.size(); ++i) original |= (row >> (2 - i) & 1) << (2 - order[i]);
    table |= static_cast<u8>((inst.imm >> original & 1) << row);
  }
  const Location third = o.regs.find(inst.src[order[2]]);
  const Ymm second = o.useVector(inst.src[order[1]]);
  const Ymm dst = o.defineOver(inst.dst, inst.src[order[0]]);
  o.withVector(third, [&](const Operand& last) { o.as.vpternlogd(dst, second, last, table); });
}

void encodeFixUp(Operands& o, const Inst& inst) {
  const Location table = o.regs.find(inst.src[2]);
  const Ymm classified = o.useVector(inst.src[1]), dst = o.defineOver(inst.dst, inst.src[0]);
  o.withVector(table, [&](const Operand& last) { o.as.vfixupimmpd(dst, classified, last, 0); });
}

void broadcast(Assembler& as, u8 size, const Ymm& dst, const Operand& from) {
  size == 8 ? as.vpbroadcastq(dst, from) : as.vpbroadcastd(dst, from);
}

void encodeBroadcast(Operands& o, const Inst& inst) {
  Assembler& as = o.as;
  const Location from = o.findScalar(inst.src[0]);
  const Ymm dst = as.whole(o.regs.define(inst.dst));
  if (!from.isRegister()) return broadcast(as, inst.size, dst, as.addressOf(from));
  if (as.hasMasks())
    return inst.size == 8 ? as.vpbroadcastq(dst, Xbyak::Reg64(from.number()))
                          : as.vpbroadcastd(dst, Xbyak::Reg32(from.number()));
  const Xmm low(dst.getIdx());
  as.vmovq(low, Xbyak::Reg64(from.number()));
  broadcast(as, inst.size, dst, low);
}

void encodeLoad(Operands& o, const Inst& inst) {
  Assembler& as = o.as;
  const Xbyak::RegExp address = o.address(inst);
  const Xbyak::Address from = as.ptr[address];
  const Ymm dst = as.whole(o.regs.define(inst.dst));
  if (inst.code == Code::LoadVector) return as.vmovups(dst, from);
  if (inst.code == Code::LoadBroadcast) return broadcast(as, inst.size, dst, from);
  if (inst.code == Code::LoadHalves) {
    as.vmovups(as.half(dst.getIdx()), from);
    const Xbyak::Zmm both(dst.getIdx());
    return as.vinserti64x4(both, both, as.ptr[address + as.vectorBytes() / 2], 1);
  }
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
    case Code::CompareFloats: return encodeCompare(o, inst);
    case Code::PermuteTwo: return encodePermuteTwo(o, inst);
    case Code::FixUp: return encodeFixUp(o, inst);
    case Code::Ternary: return encodeTernary(o, inst);
    case Code::LoadVector:
    case Code::LoadHalves:
    case Code::LoadBroadcast:
    case Code::LoadWidened: return encodeLoad(o, inst);
    default:
      if (isListed(inst.code)) return encodeListed(o, inst);
  }
  const Ymm first = o.useVector(inst.src[0]),
            second = inst.src[1] != kNone ? o.useVector(inst.src[1]) : Ymm();
  const int dst = o.regs.define(inst.dst, {inst.src[0], inst.src[1]});
  switch (inst.code) {
    case Code::HighHalf:
      return as.hasMasks() ? as.vextracti64x4(Ymm(dst), Zmm(first.getIdx()), 1)
                           : as.vextracti128(Xmm(dst), first, 1);
    case Code::JoinHalves:
      return as.hasMasks() ? as.vinserti64x4(Zmm(dst), Zmm(first.getIdx()), Ymm(second.getIdx()), 1)
                           : as.vinserti128(Ymm(dst), first, Xmm(second.getIdx()), 1);
    case Code::ToHalves: return as.vcvtps2ph(as.half(dst), first, static_cast<u8>(inst.imm));
    case Code::FirstElement:
      return inst.size == 8 ? as.vmovq(Xbyak::Reg64(dst), Xmm(first.getIdx()))
                            : as.vmovd(Xbyak::Reg32(dst), Xmm(first.getIdx()));
    default:
      return inst.size == 1 ? as.vpmovmskb(Xbyak::Reg32(dst), first)
                            : as.vmovmskps(Xbyak::Reg32(dst), first);
  }
}

}  // namespace margay::jit::x86
