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

/// Looks only at the nearest few of the values that it is made of.
bool comesFromMemory(const Graph& graph, const Shapes& shapes, ValueId address) {
  constexpr size_t kMostValues = 32;
  std::vector<ValueId> values{address};
  for (size_t next = 0; next < std::min(values.size(), kMostValues); ++next) {
    if (shapes[values[next]].isAffine()) continue;
    const Node& node = graph[values[next]];
    if (node.kind == Node::Kind::Result) return true;
    for (ValueId arg : node.args) {
      if (std::ranges::find(values, arg) == values.end()) values.push_back(arg);
    }
  }
  return false;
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
    walks |= scattered && comesFromMemory(graph, shapes, node.args[0]);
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
