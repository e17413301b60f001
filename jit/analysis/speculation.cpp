#include "jit/analysis/speculation.h"

#include <cmath>
#include <limits>

#include "jit/analysis/access_groups.h"

namespace margay::jit {
namespace {

using ir::Op;

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
/// More would be rare in an index, and each level is a recursive call.
constexpr u32 kDeepest = 8;

/// For a value that is one of two, such as an index or its limit.
double either(double a, double b) { return std::isnan(a + b) ? kUnknown : std::max(a, b); }

double signedValue(const Node& constant) {
  return constant.cls == ir::RegClass::B64 ? static_cast<double>(static_cast<s64>(constant.bits))
                                           : static_cast<s32>(constant.bits);
}

/// Whether the op on its operands' first lanes gives its own, and so on along the row.
bool keepsPattern(const Graph& graph, const Node& node) {
  if (node.kind != Node::Kind::Pure) return false;
  switch (node.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return true;
    case Op::Shl:
      return graph.arg(node, 1).isConstant() && graph.arg(node, 1).bits < ir::bitsOf(node.cls);
    default: return false;
  }
}

}  // namespace

Speculation::Speculation(const Graph& graph, const Shapes& shapes)
    : graph_(graph), shapes_(shapes), slopes_(graph.nodes.size()), deferred_(graph.nodes.size()) {
  // The second pass sees what loops bring to their phis.
  for (u32 pass = 0; pass < (graph.kernel.loops.empty() ? 1U : 2U); ++pass) {
    for (ValueId id = 0; id < slopes_.size(); ++id) {
      if (graph[id].uses == 0 || graph[id].kind == Node::Kind::Effect) continue;
      slopes_[id] =
          shapes[id].isAffine() ? static_cast<double>(shapes[id].stride) : slopeOf(graph[id]);
    }
  }
  for (ValueId id = 0; id < slopes_.size(); ++id) {
    const Node& node = graph[id];
    if (node.kind == Node::Kind::Effect && (node.op == Op::Load || node.op == Op::Store))
      consider(id);
  }
}

/// A quotient that steps at most once a warp is taken to be constant.
double Speculation::settled(ValueId value) const {
  const double slope = slopes_[value];
  if (std::abs(slope) * kWarpSize <= 1) return 0;
  return slope == std::floor(slope) && std::abs(slope) < 0x1p20 ? slope : kUnknown;
}

double Speculation::slopeOf(const Node& node) const {
  if (node.kind == Node::Kind::Result) {
    const Node& effect = graph_.arg(node, 0);
    const bool loadsOne = effect.op == Op::Load && settled(effect.args[0]) == 0 &&
                          likelySpace(graph_, effect) != ir::Space::Local;
    return loadsOne ? 0 : kUnknown;
  }
  if (node.args.empty()) return kUnknown;
  double steepest = 0;
  for (ValueId arg : node.args) steepest = either(steepest, std::abs(settled(arg)));
  if (node.kind == Node::Kind::Phi) {
    double slope = settled(node.args[0]);
    for (ValueId arg : node.args) slope = either(slope, settled(arg));
    return slope;
  }
  if (steepest == 0) return 0;
  const double a = settled(node.args[0]);
  if (node.op == Op::Extend) return slopes_[node.args[0]];
  if (node.cls == ir::RegClass::Pred) return std::isnan(steepest) ? kUnknown : 0;
  if (node.op == Op::Select) return a + either(settled(node.args[1]), settled(node.args[2]));
  return node.args.size() == 2 ? slopeOfBinary(node, steepest) : kUnknown;
}

double Speculation::slopeOfBinary(const Node& node, double steepest) const {
  const double a = settled(node.args[0]), b = settled(node.args[1]), exact = slopes_[node.args[0]];
  const Node& right = graph_.arg(node, 1);
  const bool constant = right.isConstant();
  const auto count = static_cast<int>(std::min<u64>(right.bits, 64));
  // An unknown divisor, or mask, is most often the length of a row.
  const bool oneIsFlat = !std::isnan(steepest) && a * b == 0;
  switch (node.op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Min:
    case Op::Max: return either(a, b);
    case Op::Mul: return constant ? a * signedValue(right) : kUnknown;
    case Op::Shl: return constant ? std::ldexp(a, count) : kUnknown;
    case Op::Shr: return constant ? std::ldexp(exact, -count) : b == 0 ? a * 0 : kUnknown;
    case Op::MulHi:
      if (!constant) return oneIsFlat ? 0 : kUnknown;
      return std::ldexp(a * static_cast<double>(right.bits),
                        -static_cast<int>(ir::bitsOf(node.cls)));
    case Op::Div: return b != 0 ? kUnknown : constant ? a / signedValue(right) : a * 0;
    case Op::Rem: return b != 0 || (constant && right.bits < kWarpSize) ? kUnknown : a;
    case Op::And:
    case Op::Xor: {
      if (!constant) return oneIsFlat ? a + b : kUnknown;
      const u64 low = right.bits % kWarpSize;
      if (a != 1 || (low != 0 && (low != kWarpSize - 1 || node.op == Op::Xor))) return kUnknown;
      return node.op == Op::And && low == 0 ? 0 : a;
    }
    default: return kUnknown;
  }
}

void Speculation::consider(ValueId access) {
  const Node& node = graph_[access];
  const ValueId address = node.args[0];
  const Shape& shape = shapes_[address];
  if (shape.isAffine() || (shape.isLinear() && shapes_[shape.term].isAffine()) ||
      likelySpace(graph_, node) == ir::Space::Local || node.isStrongLoadOrStore()) {
    return;
  }
  const double stride = settled(address);
  const bool dense =
      stride == accessSize(node) && (ir::bitsOf(node.mods.type) >= 32 || elementCount(node) == 1);
  if (!dense && (stride != 0 || node.op != Op::Load)) return;
  defer(address, node.block, 0, assumptions_[access]);
}

void Speculation::defer(ValueId value, BlockId block, u32 depth, Assumption& assumption) {
  const Node& node = graph_[value];
  const Shape& shape = shapes_[value];
  if (node.uses != 1 || node.block != block || node.kind != Node::Kind::Pure || shape.isAffine() ||
      depth > kDeepest || (!shape.isLinear() && !keepsPattern(graph_, node))) {
    return;
  }
  for (ValueId arg : node.args) defer(arg, block, depth + 1, assumption);
  if (shape.isLinear()) return;  // Only its base is computed, and it leads to its term.
  deferred_[value] = true;
  assumption.deferred.push_back(value);
}

}  // namespace margay::jit
