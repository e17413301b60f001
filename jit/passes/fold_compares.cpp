// Comparisons of integers.
#include <bit>

#include "emulator/semantics/evaluate.h"
#include "jit/analysis/bounds.h"
#include "jit/passes/folder.h"

namespace margay::jit {
namespace {

using ir::Compare;
using ir::Op;
using ir::RegClass;
using ir::Type;

/// The same test of the operands in the other order.
Compare mirrored(Compare compare) {
  constexpr auto kSides = static_cast<u32>(Compare::Ne);
  const auto outcomes = static_cast<u32>(compare);
  return std::has_single_bit(outcomes & kSides) ? static_cast<Compare>(outcomes ^ kSides) : compare;
}

}  // namespace

ValueId Folder::rewriteCompare(const Node& node) {
  const Node left = graph_.arg(node, 0);
  if (node.args[0] == node.args[1])
    return constant(RegClass::Pred, semantics::evaluate(Op::Compare, node.mods, 0, 0, 0));
  if (left.isConstant()) {
    return pure(Op::Compare, {.type = node.mods.type, .compare = mirrored(node.mods.compare)},
                {node.args[1], node.args[0]});
  }
  if (left.cls == RegClass::B64 && left.isSmall() && graph_.arg(node, 1).isSmall()) {
    const ValueId first = word(node.args[0], 0);
    return pure(Op::Compare, {.type = Type::S32, .compare = node.mods.compare},
                {first, word(node.args[1], 0)});
  }
  if (!graph_.arg(node, 1).isConstant()) return kNone;
  const u64 right = graph_.arg(node, 1).bits;
  const auto holdsFor = [&](u64 value) {
    return semantics::evaluate(Op::Compare, node.mods, value, right, 0);
  };
  if (left.is(Op::Select) && graph_.arg(left, 1).isConstant() && graph_.arg(left, 2).isConstant()) {
    const u64 ifTrue = holdsFor(graph_.arg(left, 1).bits),
              ifFalse = holdsFor(graph_.arg(left, 2).bits);
    return ifTrue == ifFalse ? constant(RegClass::Pred, ifTrue)
                             : withConstant(Op::Xor, Type::Pred, left.args[0], ifFalse);
  }
  if (ir::isSigned(node.mods.type) && left.bound > lowBits(ir::bitsOf(left.cls) - 1)) return kNone;
  // The outcome can change only where the left side passes the right.
  const u64 least = leastOf(graph_, left), outcome = holdsFor(least);
  const bool settled =
      holdsFor(left.bound) == outcome && holdsFor(std::clamp(right, least, left.bound)) == outcome;
  return settled ? constant(RegClass::Pred, outcome) : kNone;
}

/// Machine code compares 64-bit values by their low words if their high words are equal, and else
/// by those.
ValueId Folder::joinCompares(const Node& selection) {
  const Node equal = graph_.arg(selection, 0), low = graph_.arg(selection, 1);
  if (!equal.is(Op::Compare) || equal.mods.compare != Compare::Eq || ir::isFloat(equal.mods.type) ||
      graph_.arg(equal, 0).cls != RegClass::B32 || !low.is(Op::Compare) ||
      low.mods.type != Type::U32) {
    return kNone;
  }
  for (size_t side = 0; side < 2; ++side) {
    const ValueId left = equal.args[side], right = equal.args[1 - side];
    const ir::Mods high{.type = equal.mods.type, .compare = low.mods.compare};
    if (pure(Op::Compare, high, {left, right}) != selection.args[2]) continue;
    const ValueId first = pack(low.args[0], left), second = pack(low.args[1], right);
    if (graph_[first].is(Op::Pack) || graph_[second].is(Op::Pack)) continue;
    const Type type = ir::isSigned(high.type) ? Type::S64 : Type::U64;
    return pure(Op::Compare, {.type = type, .compare = high.compare}, {first, second});
  }
  return kNone;
}

}  // namespace margay::jit
