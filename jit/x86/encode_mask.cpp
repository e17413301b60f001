// AVX-512 instructions that give or take mask registers.
#include "jit/x86/operands.h"

namespace margay::jit::x86 {
namespace {

using Xbyak::Opmask;

void encodeCompare(Operands& o, const Inst& inst) {
  // vpcmpd's predicate for each Condition up to AboveEqual.
  static constexpr u8 kPredicates[] = {0, 4, 1, 2, 6, 5, 1, 2, 6, 5};
  Assembler& as = o.as;
  const Location last = o.regs.find(inst.src[1]);
  const Xbyak::Ymm first = o.useVector(inst.src[0]);
  const Opmask dst(o.regs.define(inst.dst));
  const bool wide = inst.size == 8;
  o.withVector(last, [&](const Xbyak::Operand& second) {
    if (inst.condition == Condition::Disjoint)
      return wide ? as.vptestnmq(dst, first, second) : as.vptestnmd(dst, first, second);
    if (inst.condition == Condition::Overlap)
      return wide ? as.vptestmq(dst, first, second) : as.vptestmd(dst, first, second);
    const u8 predicate = kPredicates[static_cast<u8>(inst.condition)];
    if (inst.condition >= Condition::Below)
      return wide ? as.vpcmpuq(dst, first, second, predicate)
                  : as.vpcmpud(dst, first, second, predicate);
    wide ? as.vpcmpq(dst, first, second, predicate) : as.vpcmpd(dst, first, second, predicate);
  });
}

void encodeLogic(Operands& o, const Inst& inst) {
  Assembler& as = o.as;
  const Opmask first = o.useMask(inst.src[0]),
               second = inst.src[1] != kNone ? o.useMask(inst.src[1]) : first;
  const Opmask dst(o.regs.define(inst.dst, {inst.src[0], inst.src[1]}));
  switch (inst.code) {
    case Code::MaskAnd: return as.kandw(dst, first, second);
    case Code::MaskOr: return as.korw(dst, first, second);
    case Code::MaskXor: return as.kxorw(dst, first, second);
    case Code::MaskNot: return as.knotw(dst, first);
    case Code::MaskHighHalf: return as.kshiftrd(dst, first, inst.size * 4);
    default:
      return inst.size == 2 ? as.kunpckbw(dst, second, first) : as.kunpckwd(dst, second, first);
  }
}

}  // namespace

void encodeMask(Operands& o, const Inst& inst) {
  Assembler& as = o.as;
  switch (inst.code) {
    case Code::CompareInts: return encodeCompare(o, inst);
    case Code::SignMask: {
      const Xbyak::Ymm from = o.useVector(inst.src[0]);
      const Opmask dst(o.regs.define(inst.dst));
      return inst.size == 1   ? as.vpmovb2m(dst, from)
             : inst.size == 4 ? as.vpmovd2m(dst, from)
                              : as.vpmovq2m(dst, from);
    }
    case Code::FillMask: {
      const Opmask from = o.useMask(inst.src[0]);
      const Xbyak::Zmm dst(o.regs.define(inst.dst));
      return inst.size == 1 ? as.vpmovm2b(dst, from) : as.vpmovm2d(dst, from);
    }
    case Code::MaskOfBits: {
      const Xbyak::Reg32 from(o.regs.use(inst.src[0]));
      return as.kmovd(Opmask(o.regs.define(inst.dst)), from);
    }
    case Code::BitsOfMask: {
      const Opmask from = o.useMask(inst.src[0]);
      const Xbyak::Reg32 dst(o.regs.define(inst.dst));
      return inst.size == 2 ? as.kmovw(dst, from) : as.kmovd(dst, from);
    }
    default: return encodeLogic(o, inst);
  }
}

}  // namespace margay::jit::x86
