#include "jit/x86/fuse.h"

#include <algorithm>

namespace margay::jit::x86 {
namespace {

constexpr u8 kElementBytes[] = {
#define MARGAY_VECTOR_OP(mnemonic, wide, form, element) element,
#include "jit/x86/vector_ops.inc"
#undef MARGAY_VECTOR_OP
};

bool isLogic(const Inst& inst) {
  return (inst.code == Code::vpand || inst.code == Code::vpor || inst.code == Code::vpxor ||
          inst.code == Code::vpandn) &&
         inst.src[3] == kNone;
}

s64 applyLogic(Code code, s64 a, s64 b) {
  return code == Code::vpand   ? a & b
         : code == Code::vpor  ? a | b
         : code == Code::vpxor ? a ^ b
                               : ~a & b;
}

class Fuser {
 public:
  explicit Fuser(Function& function) : function_(function), facts_(function.regs.size()) {
    for (const Inst& inst : function.code) {
      function.forEachSource(inst, [&](Reg reg) { ++facts_[reg].uses; });
      if (inst.dst != kNone) ++facts_[inst.dst].definitions;
    }
  }

  void run() {
    for (u32 place = 0; place < function_.code.size(); ++place) {
      Inst& inst = function_.code[place];
      if (!isMovable(inst)) runStart_ = place + 1;
      if (isLogic(inst) && !makeRotation(inst)) makeTernary(inst);
      if (inst.code == Code::Blend) makeMasked(inst);
      if (inst.dst != kNone) facts_[inst.dst].written = place;
    }
  }

 private:
  struct Facts {
    u32 uses = 0, definitions = 0;
    u32 written = kNone;  ///< The last place so far.
  };

  /// The instruction that computes a register for this one use, if it could as well run here.
  const Inst* foldable(Reg reg) const {
    const Facts& facts = facts_[reg];
    if (facts.uses != 1 || facts.definitions != 1 || facts.written == kNone ||
        facts.written < runStart_) {
      return nullptr;
    }
    const Inst& inst = function_.code[facts.written];
    const bool stale = std::ranges::any_of(inst.src, [&](Reg source) {
      return source != kNone && facts_[source].written != kNone &&
             facts_[source].written > facts.written;
    });
    return stale || inst.src[3] != kNone ? nullptr : &inst;
  }

  bool makeRotation(Inst& inst) const {
    if (inst.code != Code::vpor && inst.code != Code::vpxor) return false;
    const Inst *left = foldable(inst.src[0]), *right = foldable(inst.src[1]);
    if (left == nullptr || right == nullptr || left->src[0] != right->src[0]) return false;
    if (left->code == Code::vpsrld || left->code == Code::vpsrlq) std::swap(left, right);
    const bool words = left->code == Code::vpslld && right->code == Code::vpsrld,
               longs = left->code == Code::vpsllq && right->code == Code::vpsrlq;
    if ((!words && !longs) || left->imm + right->imm != (words ? 32 : 64)) return false;
    inst.code = words ? Code::vprold : Code::vprolq;
    inst.src = left->src;
    inst.imm = left->imm;
    return true;
  }

  void makeTernary(Inst& inst) const {
    // The columns of a truth table for its three operands.
    constexpr s64 kFirst = 0xf0, kSecond = 0xcc, kThird = 0xaa;
    for (size_t side = 0; side < 2; ++side) {
      const Inst* inner = foldable(inst.src[side]);
      if (inner == nullptr || !isLogic(*inner)) continue;
      const s64 folded = applyLogic(inner->code, kFirst, kSecond);
      inst.imm =
          side == 0 ? applyLogic(inst.code, folded, kThird) : applyLogic(inst.code, kThird, folded);
      inst.src = {inner->src[0], inner->src[1], inst.src[1 - side], kNone};
      inst.code = Code::Ternary;
      return;
    }
  }

  void makeMasked(Inst& blend) const {
    const Inst* inner = foldable(blend.src[1]);
    // A blend into a join's register reads it before anything has defined it.
    if (inner == nullptr || !isListed(inner->code) || blend.dst == blend.src[0] ||
        kElementBytes[static_cast<size_t>(inner->code)] != blend.size) {
      return;
    }
    blend.code = inner->code;
    blend.imm = inner->imm;
    blend.src = {inner->src[0], inner->src[1], blend.src[0], blend.src[2]};
  }

  Function& function_;
  std::vector<Facts> facts_;
  u32 runStart_ = 0;
};

}  // namespace

void fuse(Function& function) {
  if (function.target == Target::Avx512) Fuser(function).run();
}

}  // namespace margay::jit::x86
