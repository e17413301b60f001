// Moves the constants in an address into its offset, so that neighbouring accesses have one base,
// and share its arithmetic and its check.
#include "jit/passes/folder.h"

namespace margay::jit {

using ir::Op;

std::pair<ValueId, u64> Folder::splitConstant(ValueId id, u32 depth) {
  constexpr u32 kDeepest = 6;
  const Op op = graph_[id].op;
  const bool extends = op == Op::Extend && graph_[id].cls == ir::RegClass::B64;
  const bool scales = graph_.constantOperand(graph_[id], Op::Mul) ||
                      graph_.constantOperand(graph_[id], Op::Shl).value_or(32) < 32;
  if (graph_[id].kind != Node::Kind::Pure || depth == kDeepest ||
      (!extends && !scales && op != Op::Add && op != Op::Sub)) {
    return {id, 0};
  }
  const Node node = graph_[id];
  const u64 ones = lowBits(ir::bitsOf(node.cls));
  const auto [rest, offset] = splitConstant(node.args[0], depth + 1);
  if (extends) {
    // Only a sum that cannot wrap may be extended part by part.
    const s64 part = static_cast<s32>(offset);
    const bool exact = graph_[rest].isSmall() && (part >= 0 || ir::isSigned(node.mods.from)) &&
                       static_cast<s64>(graph_[rest].bound) + part <= INT32_MAX;
    if (offset == 0 || !exact) return {id, 0};
    return {pure(op, node.mods, {rest}), static_cast<u64>(part)};
  }
  const u64 bits = graph_.arg(node, 1).bits;
  if (scales) {
    if (offset == 0) return {id, 0};
    return {pure(op, node.mods, {rest, node.args[1]}),
            (op == Op::Mul ? offset * bits : offset << bits) & ones};
  }
  if (graph_.constantOperand(node, Op::Add)) return {rest, (offset + bits) & ones};
  const auto [otherRest, otherOffset] = splitConstant(node.args[1], depth + 1);
  if (offset == 0 && otherOffset == 0) return {id, 0};
  return {pure(op, node.mods, {rest, otherRest}),
          (op == Op::Add ? offset + otherOffset : offset - otherOffset) & ones};
}

}  // namespace margay::jit
