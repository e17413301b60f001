// What the encoders of single instructions share.
#pragma once

#include "jit/x86/allocator.h"

namespace margay::jit::x86 {

struct Operands {
  Xbyak::Ymm useVector(Reg reg) { return as.whole(regs.use(reg)); }
  Xbyak::Opmask useMask(Reg reg) { return Xbyak::Opmask(regs.use(reg)); }
  static Xbyak::Reg32e sized(int number, u32 size) {
    return Xbyak::Reg32e(number, size == 8 ? 64 : 32);
  }
  Xbyak::Reg32e useScalar(Reg reg, u32 size) { return sized(regs.use(reg), size); }

  /// The address that an instruction's first two sources and its immediate make.
  Xbyak::RegExp address(const Inst& inst) {
    s64 offset = inst.imm + (inst.src[0] == kShared ? static_cast<s64>(sharedOffset) : 0);
    Xbyak::RegExp sum = Xbyak::Reg64(regs.use(inst.src[0]));
    if (inst.src[1] != kNone) {
      const Location index = regs.find(inst.src[1]);
      if (index.kind == Location::Kind::Immediate && index.value <= lowBits(24)) {
        offset += static_cast<s64>(index.value << inst.shift);
      } else {
        sum = sum + Xbyak::Reg64(regs.use(inst.src[1])) * (1 << inst.shift);
      }
    }
    return sum + static_cast<size_t>(offset);
  }

  /// Calls `emit` with a vector as a register or a memory operand.
  template <class Emit>
  void withVector(const Location& place, Emit emit) {
    place.isRegister() ? emit(as.whole(place.number())) : emit(as.addressOf(place));
  }

  /// The same for a scalar, which `findScalar` found.
  template <class Emit>
  void withScalar(const Location& place, u32 size, Emit emit) {
    place.isRegister() ? emit(sized(place.number(), size)) : emit(as.addressOf(place));
  }

  /// In a register or in memory; with `immediateSize`, also as an immediate of an op that wide.
  Location findScalar(Reg reg, u32 immediateSize = 0) {
    const RegInfo& info = function.regs[reg];
    if (info.home != RegInfo::Home::Immediate) return regs.find(reg);
    const bool fits =
        immediateSize == 4 ||
        (immediateSize == 8 && static_cast<s64>(info.value) == static_cast<s32>(info.value));
    if (fits) return {Location::Kind::Immediate, File::Scalar, info.value};
    regs.use(reg);
    return regs.find(reg);
  }

  /// Defines the result of an instruction that overwrites a source, and puts that source in it.
  Xbyak::Ymm defineOver(Reg dst, Reg source) {
    const Location start = regs.find(source);
    const int number = start.isRegister() ? regs.define(dst, {source}) : regs.define(dst);
    as.transfer({Location::Kind::Register, File::Vector, static_cast<u64>(number)}, start);
    return as.whole(number);
  }
  /// Whether `defineOver` would need no move.
  bool isReusable(Reg reg) { return regs.find(reg).isRegister() && regs.dies(reg); }

  const Function& function;
  Assembler& as;
  Allocator& regs;
  size_t sharedOffset;
};

/// For instructions before Code::CompareInts.
void encodeVector(Operands& operands, const Inst& inst);
/// For those from there to Code::Move.
void encodeMask(Operands& operands, const Inst& inst);
/// For those from Code::Move to Code::SetFloatMode.
void encodeScalar(Operands& operands, const Inst& inst);
/// Sets the flags for an instruction's condition, from operands that are already placed.
void encodeTest(Operands& operands, const Inst& inst, const Xbyak::Reg32e& left,
                const Location& right);

}  // namespace margay::jit::x86
