#include "jit/passes/serial_costs.h"

#include "jit/analysis/access_groups.h"
#include "jit/analysis/emitters.h"

namespace margay::jit {
namespace {

using ir::Op;
using ir::Space;

bool mayRunAlone(const Node& node) {
  if (node.kind == Node::Kind::Bank || node.is(Op::Special)) return true;
  if (node.kind != Node::Kind::Effect) return hasEmitter(node);
  const Space space = node.mods.space;
  const bool loads = node.op == Op::Load && space != Space::Generic && space != Space::Local;
  return (loads || (node.op == Op::Store && space == Space::Global)) &&
         !node.mods.ordering.isStrong();
}

}  // namespace

bool SerialCosts::add(const Graph& graph, const Shapes& shapes, BlockId block) {
  constexpr u32 kScattered = 200, kVectorOp = 6, kScalarAccess = 6, kScalarOp = 2;
  for (ValueId value : graph.blocks[block].nodes) {
    const Node& node = graph[value];
    if (node.op == Op::YieldPoint && node.mods.as<ir::YieldReason>() == ir::YieldReason::SharedLoad)
      continue;
    if (ignoresConvergence && (node.op == Op::ActiveMask || node.op == Op::Reconverge)) continue;
    if (!mayRunAlone(node)) return false;
    const bool accesses = node.kind == Node::Kind::Effect;
    const bool scattered = accesses && !accessStride(shapes, node);
    scatters |= scattered;
    walks |= scattered && comesFromMemory(graph, node.args[0],
                                          [&](ValueId id) { return !shapes[id].isAffine(); });
    vector += scattered ? kScattered : kVectorOp;
    scalar += accesses ? kScalarAccess : kScalarOp;
    ++nodes;
  }
  return true;
}

bool diverges(const Graph& graph, const Shapes& shapes, const ir::Loop& loop) {
  for (BlockId id = loop.header; id <= loop.latch; ++id) {
    for (BlockId target : graph.blocks[id].successors()) {
      if (!loop.contains(target) && shapes.flow().gathers(target)) return true;
    }
  }
  return false;
}

}  // namespace margay::jit
