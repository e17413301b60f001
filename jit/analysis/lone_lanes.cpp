#include "jit/analysis/lone_lanes.h"

namespace margay::jit {
namespace {

using ir::Op;
using ir::Special;

bool differsInAllLanes(const Graph& graph, const Node& node) {
  const auto isLaneNumber = [&](const Node& id) {
    const Dim3 block = graph.geometry.block;
    return id.is(Op::Special) && (id.mods.as<Special>() == Special::LaneId ||
                                  (id.mods.as<Special>() == Special::TidX &&
                                   (block.x >= kWarpSize || block.x == block.volume())));
  };
  for (size_t side = 0; side < 2 && node.is(Op::Add); ++side) {
    if (isLaneNumber(graph.arg(node, side)) && isSameInAllLanes(graph, graph.arg(node, 1 - side)))
      return true;
  }
  return isLaneNumber(node);
}

bool admitsOneLane(const Graph& graph, const GraphBlock& from, BlockId to) {
  if (from.condition == kNone || from.end.targets[0] == from.end.targets[1]) return false;
  const Node& test = graph[from.condition];
  const ir::Compare equal = from.end.targets[0] == to ? ir::Compare::Eq : ir::Compare::Ne;
  return test.is(Op::Compare) && !ir::isFloat(test.mods.type) && test.mods.compare == equal &&
         differsInAllLanes(graph, graph.arg(test, 0)) &&
         isSameInAllLanes(graph, graph.arg(test, 1));
}

}  // namespace

bool isSameInAllLanes(const Graph& graph, const Node& node, u32 depth) {
  constexpr u32 kDeepest = 3;
  if (node.is(Op::Special))
    return node.mods.as<Special>() > Special::TidZ && node.mods.as<Special>() != Special::LaneId;
  if (node.kind != Node::Kind::Pure) return node.isConstant() || node.kind == Node::Kind::Bank;
  return depth < kDeepest && std::ranges::all_of(node.args, [&](ValueId arg) {
           return isSameInAllLanes(graph, graph[arg], depth + 1);
         });
}

std::vector<bool> findLoneBlocks(const Graph& graph) {
  std::vector<bool> alone(graph.blocks.size(), graph.geometry.block.volume() == 1);
  for (BlockId id = 1; id < graph.blocks.size(); ++id) {
    const GraphBlock& block = graph.blocks[id];
    if (!block.reachable) continue;
    alone[id] = alone[block.dominator] || (block.predecessors.size() == 1 &&
                                           admitsOneLane(graph, graph.blocks[block.dominator], id));
  }
  return alone;
}

}  // namespace margay::jit
