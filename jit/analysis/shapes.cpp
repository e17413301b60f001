#include "jit/analysis/shapes.h"

#include <bit>
#include <utility>

#include "emulator/ir/analysis/sweeps.h"
#include "emulator/machine/memory.h"
#include "jit/analysis/access_groups.h"
#include "jit/analysis/bounds.h"
#include "jit/analysis/emitters.h"
#include "jit/analysis/lone_lanes.h"
#include "jit/analysis/users.h"

namespace margay::jit {
namespace {

using ir::Op;
using ir::RegClass;
using Kind = Shape::Kind;

constexpr u32 kAllZero = 64;

u32 trailingZeros(u64 bits) { return static_cast<u32>(std::countr_zero(bits)); }
u32 trailingZeros(s64 bits) { return trailingZeros(static_cast<u64>(bits)); }
s64 wrappingProduct(s64 a, u64 b) { return static_cast<s64>(static_cast<u64>(a) * b); }
s64 wrappingSum(s64 a, s64 b) {
  return static_cast<s64>(static_cast<u64>(a) + static_cast<u64>(b));
}

Shape varying(u32 alignment = 0) { return {.kind = Kind::Varying, .alignment = alignment}; }
Shape flat(bool perRow, u32 alignment = 0) {
  return {.kind = Kind::Linear, .perRow = perRow, .alignment = alignment};
}

Shape scaled(Shape shape, u64 factor) {
  shape.stride = wrappingProduct(shape.stride, factor);
  shape.scale = wrappingProduct(shape.scale, factor);
  shape.alignment = std::min(kAllZero, shape.alignment + trailingZeros(factor));
  return shape;
}

Shape sum(Shape a, Shape b) {
  if (!a.isLinear() || !b.isLinear()) return {};
  if (a.term == kNone) std::swap(a, b);
  if (b.term != kNone && (a.term != b.term || a.signedTerm != b.signedTerm)) return {};
  a.perRow |= b.perRow;
  a.alignment = std::min(a.alignment, b.alignment);
  a.stride = wrappingSum(a.stride, b.stride);
  a.scale = wrappingSum(a.scale, b.scale);
  return a;
}

Shape join(Shape a, const Shape& b) {
  if (a.kind == Kind::Unknown) return b;
  if (b.kind == Kind::Unknown) return a;
  if (!a.isLinear() || !b.isLinear() || a.stride != b.stride || a.term != b.term ||
      a.scale != b.scale || a.signedTerm != b.signedTerm) {
    return varying(std::min(a.laneAlignment(), b.laneAlignment()));
  }
  a.perRow |= b.perRow;
  a.alignment = std::min(a.alignment, b.alignment);
  return a;
}

}  // namespace

u32 Shape::laneAlignment() const {
  return std::min({alignment, trailingZeros(stride), trailingZeros(scale)});
}

ir::Space likelySpace(const Graph& graph, const Node& access) {
  const Node& base = graph.arg(access, 0);
  const u64 constant = graph.arg(access, 1).bits + (base.isConstant() ? base.bits : 0);
  const bool local = base.cls == RegClass::B64 &&
                     machine::resolve(access.mods.space, constant).space == ir::Space::Local;
  return local ? ir::Space::Local : access.mods.space;
}

/// Visits phis, nodes and the endings of blocks in the order of the code, until nothing changes.
class Shapes::Solver {
 public:
  explicit Solver(Shapes& shapes)
      : out_(shapes),
        graph_(shapes.graph_),
        users_(graph_),
        places_(graph_.nodes.size(), kNone),
        endings_(graph_.blocks.size()),
        firstBranch_(graph_.nodes.size(), kNone),
        nextBranch_(graph_.blocks.size()),
        arguments_(graph_.nodes.size()),
        blends_(graph_.blocks.size()),
        items_(listItems()),
        sweeps_(items_.size()) {}

  void run() {
    // Only a shape that spreads a step at a time, and each time parts many lanes, takes this long.
    constexpr u64 kMostVisits = 64;
    for (ValueId id = 0; id < graph_.nodes.size(); ++id) {
      if (graph_[id].isConstant()) update(id, flat(false, trailingZeros(graph_[id].bits)));
    }
    while (const std::optional<u32> place = sweeps_.next()) {
      const auto [id, isEnding] = items_[*place];
      isEnding ? visitEnding(id) : visitNode(id);
      if (sweeps_.visits() != kMostVisits * items_.size()) continue;
      out_.gaveUp_ = true;
      for (const GraphBlock& block : graph_.blocks) {
        for (ValueId phi : block.phis) addArgument(phi, varying());
      }
    }
  }

 private:
  struct Item {
    u32 id;  ///< Of a value, or else of the block that it ends.
    bool isEnding;
  };

  std::vector<Item> listItems() {
    std::vector<Item> items;
    for (BlockId id = 0; id < graph_.blocks.size(); ++id) {
      const GraphBlock& block = graph_.blocks[id];
      if (!block.reachable) continue;
      for (const auto* values : {&block.phis, &block.nodes}) {
        for (ValueId value : *values) {
          places_[value] = static_cast<u32>(items.size());
          items.push_back({value, false});
        }
      }
      endings_[id] = static_cast<u32>(items.size());
      items.push_back({id, true});
      if (block.condition != kNone)
        nextBranch_[id] = std::exchange(firstBranch_[block.condition], id);
    }
    return items;
  }

  void addArgument(ValueId phi, const Shape& shape) {
    arguments_[phi] = join(arguments_[phi], shape);
    sweeps_.mark(places_[phi]);
  }

  void update(ValueId id, const Shape& shape) {
    if (std::exchange(out_.shapes_[id], shape) == shape) return;
    for (const ValueId user : users_.of(id)) {
      graph_[user].kind == Node::Kind::Phi ? addArgument(user, shape) : sweeps_.mark(places_[user]);
    }
    for (BlockId block = firstBranch_[id]; block != kNone; block = nextBranch_[block])
      sweeps_.mark(endings_[block]);
  }

  void visitNode(ValueId id) {
    const Node& node = graph_[id];
    if (node.kind == Node::Kind::Phi) return update(id, ofPhi(id));
    if (node.kind == Node::Kind::Bank) return update(id, flat(false));
    if (node.kind == Node::Kind::Pure) return update(id, out_.ofPure(node));
    for (u32 i = 0; i < node.bits; ++i) update(id + 1 + i, out_.ofResult(node, i));
  }

  Shape ofPhi(ValueId id) const {
    const BlockId block = graph_[id].block;
    const Shape shape = join(out_[id], arguments_[id]);
    const bool losesTerm =
        shape.term != kNone && !graph_.inLoopsOf(graph_[shape.term].block, block);
    return blends_[block] || losesTerm ? varying(shape.laneAlignment()) : shape;
  }

  void visitEnding(BlockId id) {
    const GraphBlock& block = graph_.blocks[id];
    const bool divergent = block.condition != kNone && !out_[block.condition].isUniform();
    for (const BlockId learner : out_.flow_.propagate(id, divergent))
      sweeps_.mark(endings_[learner]);
    for (const BlockId target : block.successors()) {
      if (blends_[target] || !out_.flow_.waitsDuring(target, id)) continue;
      blends_[target] = true;
      for (ValueId phi : graph_.blocks[target].phis) sweeps_.mark(places_[phi]);
    }
  }

  Shapes& out_;
  const Graph& graph_;
  const Users users_;
  std::vector<u32> places_, endings_;  ///< Among the items, by value and by block.
  /// The blocks that branch on each value are a list.
  std::vector<BlockId> firstBranch_, nextBranch_;
  std::vector<Shape> arguments_;  ///< For each phi, the join of all that its arguments have been.
  std::vector<bool> blends_;      ///< By block: whether some edge blends into its phis.
  const std::vector<Item> items_;
  ir::Sweeps sweeps_;
};

Shapes::Shapes(const Graph& graph)
    : graph_(graph), flow_(graph), alone_(findLoneBlocks(graph)), shapes_(graph.nodes.size()) {
  Solver(*this).run();
}

bool Shapes::isLoneLocal(const Node& access) const {
  return alone_[access.block] && likelySpace(graph_, access) == ir::Space::Local &&
         shapes_[access.args[0]].isUniform() && accessSize(access) <= sizeof(u32);
}

/// How many low bits the columns of an affine value occupy, if its base has none of those bits set,
/// so that the two parts never meet. Otherwise kNone.
u32 Shapes::columnBits(const Shape& shape) const {
  constexpr s64 kLargestStride = 1 << 24;
  if (!shape.isAffine() || shape.stride < 0 || shape.stride > kLargestStride) return kNone;
  const auto bits = static_cast<u32>(
      std::bit_width(static_cast<u64>(shape.stride) * (graph_.geometry.rowLanes - 1)));
  return bits <= shape.alignment ? bits : kNone;
}

bool Shapes::neverWraps(ValueId id) const {
  const Shape& shape = shapes_[id];
  constexpr s64 kSmallStride = 1 << 16;
  const bool small =
      graph_[id].bound <= lowBits(31) && shape.stride >= 0 && shape.stride <= kSmallStride;
  return shape.isAffine() && (small || columnBits(shape) != kNone);
}

u32 Shapes::alignmentOf(const Node& node) const {
  const auto of = [&](size_t index) { return shapes_[node.args[index]].laneAlignment(); };
  switch (node.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Or:
    case Op::Xor:
    case Op::Min:
    case Op::Max: return std::min(of(0), of(1));
    case Op::And: return std::max(of(0), of(1));
    case Op::Mul: return std::min(kAllZero, of(0) + of(1));
    case Op::Shl:
      return static_cast<u32>(std::min<u64>(
          kAllZero, of(0) + (graph_.arg(node, 1).isConstant() ? graph_.arg(node, 1).bits : 0)));
    case Op::Select: return std::min(of(1), of(2));
    case Op::Extend: return of(0);
    default: return 0;
  }
}

Shape Shapes::ofPure(const Node& node) const {
  if (node.op == Op::Special) return ofSpecial(node);
  bool allFlat = true, perRow = false;
  for (ValueId arg : node.args) {
    allFlat &= shapes_[arg].isFlat();
    perRow |= shapes_[arg].perRow;
  }
  if (node.cls == RegClass::Pred)
    return allFlat && !perRow && hasEmitter(node) ? flat(false) : varying();
  if (allFlat && hasEmitter(node)) return flat(perRow, alignmentOf(node));
  Shape shape = ofLinearOp(node);
  if (!shape.isLinear()) return varying(alignmentOf(node));
  if (node.cls == RegClass::B32) shape.stride = static_cast<s32>(shape.stride);
  return shape;
}

Shape Shapes::ofSpecial(const Node& node) const {
  const Geometry& geometry = graph_.geometry;
  const auto which = node.mods.as<ir::Special>();
  if (which <= ir::Special::TidZ && !geometry.regular) return varying();
  if (which != ir::Special::TidX && which != ir::Special::LaneId)
    return flat(which <= ir::Special::TidZ && geometry.rows > 1);
  const bool oneBase = which == ir::Special::TidX && geometry.block.x == geometry.rowPitch;
  Shape shape = flat(geometry.rows > 1 && !oneBase, trailingZeros(u64{geometry.rowPitch}));
  shape.stride = 1;
  return shape;
}

/// Wherever this gives a linear shape, the same op on the arguments' bases gives its base.
Shape Shapes::ofLinearOp(const Node& node) const {
  if (node.op == Op::Extend) return ofExtend(node);
  if (node.args.size() != 2) return {};
  Shape a = shapes_[node.args[0]];
  const Shape& b = shapes_[node.args[1]];
  if (node.op == Op::Add) return sum(a, b);
  if (node.op == Op::Sub) return sum(a, scaled(b, ~u64{0}));
  if (node.op == Op::Or && a.isAffine() && b.isAffine()) {
    const auto fitsBelow = [&](size_t index, const Shape& other) {
      return graph_.arg(node, index).bound <= lowBits(other.laneAlignment());
    };
    if (fitsBelow(0, b) || fitsBelow(1, a)) return sum(a, b);
  }
  if (!a.isLinear() || !graph_.arg(node, 1).isConstant()) return {};
  const u64 constant = graph_.arg(node, 1).bits;
  if (node.op == Op::Mul) return scaled(a, constant);
  if (node.op == Op::Shl && constant < ir::bitsOf(node.cls)) return scaled(a, u64{1} << constant);

  const u32 columns = columnBits(a);
  if (columns == kNone) return {};
  const u64 overlap = constant & lowBits(columns);
  // No multiple of the divisor lies within a row.
  if (dividesByConstant(graph_, node) && overlap == 0) {
    if (node.op == Op::Div) return flat(a.perRow);
    a.alignment = std::min(a.alignment, trailingZeros(constant));
    return a;
  }
  if (node.op == Op::Shr && constant >= columns)
    return flat(a.perRow, a.alignment > constant ? a.alignment - static_cast<u32>(constant) : 0);
  if (node.op == Op::And && overlap == 0) return flat(a.perRow, std::max(a.alignment, b.alignment));
  if (node.op == Op::And && overlap == lowBits(columns)) return a;
  if ((node.op == Op::Or || node.op == Op::Xor) && overlap == 0) {
    a.alignment = std::min(a.alignment, b.alignment);
    return a;
  }
  return {};
}

Shape Shapes::ofExtend(const Node& node) const {
  const ValueId source = node.args[0];
  if (ir::bitsOf(node.mods.from) != 32) return {};
  if (node.cls == RegClass::B32) return shapes_[source].isAffine() ? shapes_[source] : Shape{};
  if (neverWraps(source)) return shapes_[source];
  return {.kind = Kind::Linear,
          .signedTerm = ir::isSigned(node.mods.from),
          .alignment = kAllZero,
          .term = source,
          .scale = 1};
}

Shape Shapes::ofResult(const Node& effect, u32 index) const {
  const auto argument = [&](size_t i) -> const Shape& { return shapes_[effect.args[i]]; };
  switch (effect.op) {
    case Op::Load: {
      // One generic address names a different word for each lane if it is local.
      const bool sharedByLanes =
          effect.mods.space != ir::Space::Generic && effect.mods.space != ir::Space::Local;
      if (isLoneLocal(effect)) return flat(false);
      return sharedByLanes && argument(0).isFlat() ? flat(argument(0).perRow) : varying();
    }
    case Op::ActiveMask:
    case Op::WarpSync:
    case Op::Reconverge:
    case Op::Barrier:
    case Op::Clock: return flat(false);
    case Op::ReadLane:
      return argument(0).isUniform() || argument(1).isUniform() ? flat(false) : varying();
    case Op::Match:
      return argument(0).isUniform() && argument(1).isUniform() ? flat(false) : varying();
    case Op::Ballot:
    case Op::Redux: return argument(0).isUniform() ? flat(false) : varying();
    case Op::Shuffle: {
      const Node& clamp = graph_.arg(effect, 3);
      const bool oneSource = effect.mods.as<ir::ShuffleMode>() == ir::ShuffleMode::Index &&
                             argument(2).isUniform() && clamp.isConstant() &&
                             (clamp.bits & 0x1f1f) == 0x1f;
      return oneSource && index == 0 ? flat(false) : varying();
    }
    default: return varying();
  }
}

}  // namespace margay::jit
