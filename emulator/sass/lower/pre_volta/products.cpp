// The chains that give a * b + c, where L and H are the halves of a word:
//
//   XMAD t, a, b, c                t = La * Lb + c        XMAD t, a, b, c
//   XMAD.MRG u, a, b.H1, RZ        u = Lb : La * Hb       XMAD.PSL d, a.H1, b, t    if Hb is zero
//   XMAD.PSL.CBCC d, a.H1, u.H1, t
#include "emulator/sass/lower/pre_volta/products.h"

namespace margay::sass::pre_volta {
namespace {

constexpr u32 kLowHalf = 0xffff;

/// Whether an unguarded XMAD has just these modifiers, and takes just these high halves.
bool hasForm(const Instruction& xmad, const Words& modifiers, bool highA, bool highB) {
  const std::array<bool, 4> high{false, highA, highB, false};
  if (!xmad.guard.always() || xmad.modifiers != modifiers || xmad.operands.size() != high.size())
    return false;
  for (size_t i = 0; i < high.size(); ++i) {
    const Operand& operand = xmad.operands[i];
    if (operand.suffixes != (high[i] ? Words{"H1"} : Words{}) || operand.base || operand.negated ||
        operand.inverted || operand.absolute) {
      return false;
    }
  }
  return xmad.operands[0].kind == OperandKind::Register;
}

PartialProduct::Factor factorOf(const KernelState& kernel, const Operand& source) {
  const bool inRegister = source.kind == OperandKind::Register;
  return {source.kind, source.number, inRegister ? kernel.writesTo(source.number) : source.value};
}

const PartialProduct* productIn(const KernelState& kernel, const Operand& source, bool merged) {
  const PartialProduct* product =
      source.kind == OperandKind::Register ? kernel.partialProduct(source.number) : nullptr;
  return product != nullptr && product->merged == merged ? product : nullptr;
}

Expr readWhole(Context& context, Operand source) {
  source.suffixes.clear();
  return context.read(source, Type::U32);
}

/// What the instruction will leave in its register, if it can be part of a chain.
std::optional<PartialProduct> describe(KernelState& kernel, const Instruction& xmad) {
  const bool merged = hasForm(xmad, {"MRG"}, false, true) && isDiscarded(xmad.operands[3]);
  if (!merged && !hasForm(xmad, {}, false, false)) return std::nullopt;
  Context context(kernel, xmad);
  const auto kept = [&](const Operand& source) {
    return merged ? ir::Operand{}
                  : kernel.builder().value(ir::Op::Mov, Type::U32,
                                           {readWhole(context, source).operand()});
  };
  return PartialProduct{merged, factorOf(kernel, xmad.operands[1]),
                        factorOf(kernel, xmad.operands[2]), kept(xmad.operands[2]),
                        kept(xmad.operands[3])};
}

/// Returns false, having done nothing, unless the instruction ends a chain.
bool lowerEnd(KernelState& kernel, const Instruction& xmad) {
  const bool whole = hasForm(xmad, {"PSL", "CBCC"}, true, true);
  if (!whole && !hasForm(xmad, {"PSL"}, true, false)) return false;
  const PartialProduct* low = productIn(kernel, xmad.operands[3], false);
  if (low == nullptr || low->a != factorOf(kernel, xmad.operands[1])) return false;
  const PartialProduct* cross = productIn(kernel, xmad.operands[2], true);
  const bool matches = whole ? cross != nullptr && cross->a == low->a && cross->b == low->b
                             : low->b == factorOf(kernel, xmad.operands[2]);
  if (!matches) return false;
  Context context(kernel, xmad);
  const Expr b = context.expr(Type::U32, low->bValue);
  const Expr sum = readWhole(context, xmad.operands[1]) * (whole ? b : b & kLowHalf) + low->addend;
  kernel.assign(OperandKind::Register, xmad.operands[0].number, sum.operand());
  return true;
}

}  // namespace

void lowerInChain(KernelState& kernel, const Instruction& xmad, GuardedLowering piecewise) {
  if (lowerEnd(kernel, xmad)) return;
  const std::optional<PartialProduct> product = describe(kernel, xmad);
  lowerGuarded(kernel, xmad, piecewise);
  if (product && !isDiscarded(xmad.operands[0]))
    kernel.setPartialProduct(xmad.operands[0].number, *product);
}

}  // namespace margay::sass::pre_volta
