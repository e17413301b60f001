#include "jit/analysis/access_groups.h"

#include <map>
#include <tuple>
#include <utility>

namespace margay::jit {

using ir::Op;

u32 elementCount(const Node& access) {
  return static_cast<u32>(access.op == Op::Load    ? access.bits
                          : access.op == Op::Store ? access.args.size() - 2
                                                   : 1);
}

u32 accessSize(const Node& access) {
  return elementCount(access) * ir::bitsOf(access.mods.type) / 8;
}

s64 accessOffset(const Graph& graph, const Node& access) {
  const u64 bits = graph.arg(access, 1).bits;
  return graph.arg(access, 0).cls == ir::RegClass::B64 ? static_cast<s64>(bits)
                                                       : static_cast<s32>(bits);
}

std::optional<s64> accessStride(const Shapes& shapes, const Node& access) {
  const Shape& shape = shapes[access.args[0]];
  const Shape term = shape.term != kNone ? shapes[shape.term] : Shape{.kind = Shape::Kind::Linear};
  if (!shape.isLinear() || !term.isAffine() || !isSmallStride(shape.stride) ||
      !isSmallStride(shape.scale) || !isSmallStride(term.stride)) {
    return std::nullopt;
  }
  const s64 stride = shape.stride + shape.scale * term.stride;
  if (!isSmallStride(stride) || stride % accessSize(access) != 0) return std::nullopt;
  return stride;
}

bool comesFromMemory(const Graph& graph, ValueId value,
                     const std::function<bool(ValueId)>& passes) {
  constexpr size_t kMostValues = 32;
  std::vector<ValueId> values{value};
  for (size_t next = 0; next < std::min(values.size(), kMostValues); ++next) {
    if (!passes(values[next])) continue;
    const Node& node = graph[values[next]];
    if (node.kind == Node::Kind::Result) return true;
    for (ValueId arg : node.args) {
      if (std::ranges::find(values, arg) == values.end()) values.push_back(arg);
    }
  }
  return false;
}

std::optional<Indexing> indexingOf(const Graph& graph, const Shapes& shapes, const Node& access) {
  if (!access.isAccess() || access.mods.space != ir::Space::Global || !accessStride(shapes, access))
    return std::nullopt;
  const Node& sum = graph.arg(access, 0);
  if (!sum.is(Op::Add) || sum.cls != ir::RegClass::B64) return std::nullopt;
  const size_t side = graph.arg(sum, 0).kind == Node::Kind::Bank ? 0 : 1;
  const Node& scaled = graph.arg(sum, 1 - side);
  const bool shifts = scaled.is(Op::Shl) && graph.arg(scaled, 1).isConstant();
  const u64 shift = shifts ? graph.arg(scaled, 1).bits : 0;
  const Node& widened = shifts ? graph.arg(scaled, 0) : scaled;
  constexpr u64 kLargestShift = 16;
  if (graph.arg(sum, side).kind != Node::Kind::Bank || !widened.is(Op::Extend) ||
      ir::bitsOf(widened.mods.from) != 32 || graph.arg(widened, 0).cls != ir::RegClass::B32 ||
      !shapes[widened.args[0]].isAffine() || shift > kLargestShift ||
      (u64{1} << shift) < accessSize(access)) {
    return std::nullopt;
  }
  return Indexing{sum.args[side], widened.args[0], static_cast<u32>(shift),
                  ir::isSigned(widened.mods.from)};
}

AccessGroups::AccessGroups(const Graph& graph, const Shapes& shapes, const Speculation& speculation)
    : graph_(graph), shapes_(shapes), places_(graph.nodes.size()), writes_(1) {
  using Key = std::tuple<ValueId, Op, ir::Space, u32, ir::Type, u32, u64>;
  std::map<Key, std::vector<ValueId>> open[2];
  const auto close = [&](bool fetchedTogether) {
    for (auto& [key, candidates] : std::exchange(open[fetchedTogether ? 1 : 0], {}))
      divide(std::move(candidates), fetchedTogether);
  };
  const auto add = [&](ValueId id) {
    const Node& node = graph[id];
    const s64 offset = accessOffset(graph, node);
    if (likelySpace(graph, node) == ir::Space::Local || node.mods.ordering.isStrong() ||
        !isSmallStride(offset) || speculation.of(id) != nullptr) {
      return;
    }
    const u32 size = accessSize(node);
    const std::optional<s64> stride = accessStride(shapes, node);
    const bool gathers = node.op == Op::Load && stride != 0 && stride != size;
    // Small elements at a known stride are picked out of whole vectors.
    if (gathers ? size < 4 && stride : !stride) return;
    open[gathers ? 1 : 0][{node.args[0], node.op, node.mods.space, node.mods.aux, node.mods.type,
                           size, static_cast<u64>(offset) % size}]
        .push_back(id);
  };
  for (u32 place = 0; const GraphBlock& block : graph.blocks) {
    for (ValueId id : block.nodes) {
      const Node& node = graph[id];
      if (node.kind != Node::Kind::Effect) continue;
      places_[id] = ++place;
      const bool maySuspend = ir::info(node.op).kind >= ir::OpKind::Collective;
      if (maySuspend) close(false);
      const bool writes = maySuspend || (ir::info(node.op).traits & ir::kWrites) != 0 ||
                          node.mods.ordering.isStrong();
      writes_.push_back(writes_.back() + (writes ? 1 : 0));
      if (writes) close(true);
      if (node.op == Op::Load || node.op == Op::Store) add(id);
    }
    close(false);
    close(true);
  }
}

void AccessGroups::divide(std::vector<ValueId> candidates, bool fetchedTogether) {
  const auto offsetOf = [&](ValueId id) { return accessOffset(graph_, graph_[id]); };
  std::ranges::sort(candidates, {}, offsetOf);
  if (!fetchedTogether) {
    addGroup(candidates, false);
    return findFusedLoads(std::move(candidates));
  }
  constexpr u32 kWidestFetch = 16;
  const u32 size = accessSize(graph_[candidates[0]]);
  for (std::span<const ValueId> rest = candidates; !rest.empty();) {
    size_t count = 1;
    while (count < rest.size() && count * size < kWidestFetch &&
           offsetOf(rest[count]) == offsetOf(rest[count - 1]) + size) {
      ++count;
    }
    addGroup(rest.first(std::bit_floor(count)), true);
    rest = rest.subspan(std::bit_floor(count));
  }
}

void AccessGroups::findFusedLoads(std::vector<ValueId> members) {
  constexpr size_t kMostTogether = 4;
  const Node& first = graph_[members[0]];
  if (first.op != Op::Load || first.bits != 1 || first.mods.space == ir::Space::Shared ||
      !shapes_[first.args[0]].isUniform()) {
    return;
  }
  std::ranges::sort(members, {}, [&](ValueId id) { return places_[id]; });
  for (size_t i = 1; i < std::min(members.size(), kMostTogether); ++i) {
    if (writes_[places_[members[i]]] == writes_[places_[members[0]]])
      fusedLoads_[members[0]].push_back(members[i]);
  }
}

std::span<const ValueId> AccessGroups::fusedLoadsOf(ValueId leader) const {
  const auto found = fusedLoads_.find(leader);
  return found == fusedLoads_.end() ? std::span<const ValueId>{} : found->second;
}

bool AccessGroups::isFusedLoad(ValueId access) const {
  const AccessGroup* group = of(access);
  return group != nullptr && std::ranges::count(fusedLoadsOf(group->leader), access) != 0;
}

void AccessGroups::addGroup(std::span<const ValueId> byOffset, bool fetchedTogether) {
  if (byOffset.size() < 2) return;
  const s64 lowest = accessOffset(graph_, graph_[byOffset.front()]);
  const AccessGroup group{
      std::ranges::min(byOffset, {}, [&](ValueId id) { return places_[id]; }), lowest,
      static_cast<u32>(accessOffset(graph_, graph_[byOffset.back()]) - lowest), fetchedTogether};
  for (ValueId member : byOffset) groups_[member] = group;
}

}  // namespace margay::jit
