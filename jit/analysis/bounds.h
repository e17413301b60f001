// Upper bounds on values. They remove masks, wrap guards and the checks on shared memory.
#pragma once

#include "jit/ssa/graph.h"

namespace margay::jit {

/// Node::bound, from the bounds of the node's arguments. A bound on a value built from thread ids
/// holds in every lane of a warp's slices, even those past the end of the block.
u64 boundOf(const Graph& graph, const Node& node);

/// No lane's value, taken as unsigned, is smaller.
u64 leastOf(const Graph& graph, const Node& node);

/// Whether it is a Div or a Rem of a word below 2^31 by a constant, which a product can do.
inline bool dividesByConstant(const Graph& graph, const Node& node) {
  return (node.is(ir::Op::Div) || node.is(ir::Op::Rem)) && node.mods.type == ir::Type::U32 &&
         graph.arg(node, 0).isSmall() && graph.arg(node, 1).isConstant() &&
         graph.arg(node, 1).isSmall() && graph.arg(node, 1).bits > 1;
}

}  // namespace margay::jit
