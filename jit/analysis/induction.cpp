#include "jit/analysis/induction.h"

#include "emulator/semantics/evaluate.h"
#include "jit/analysis/bounds.h"

namespace margay::jit {
namespace {

using ir::Op;

/// Loops are counted by running their counters, which this keeps quick.
constexpr u64 kMostRepeats = 2048;

bool stepsFrom(const Graph& graph, const Node& node, ValueId phi) {
  return node.kind == Node::Kind::Pure && node.args.size() == 2 && node.args[0] == phi &&
         graph.arg(node, 1).isConstant();
}

/// A node whose second argument is a constant, with this as its first.
u64 applied(const Graph& graph, const Node& node, u64 value) {
  return semantics::evaluate(node.op, node.mods, value, graph.arg(node, 1).bits, 0);
}

/// How often a loop can repeat, if it does so only while a comparison gives `stays`.
std::optional<u64> repeatsWhile(const Graph& graph, BlockId header, const Node& test, bool stays) {
  if (!graph.constantOperand(test, Op::Compare) || ir::isFloat(test.mods.type)) return std::nullopt;
  const Node& tested = graph.arg(test, 0);
  const ValueId counter =
      tested.kind == Node::Kind::Pure && !tested.args.empty() ? tested.args[0] : test.args[0];
  const Node& phi = graph[counter];
  const bool direct = counter == test.args[0];
  if (phi.kind != Node::Kind::Phi || phi.block != header ||
      !stepsFrom(graph, graph.arg(phi, 1), counter) ||
      (!direct && !stepsFrom(graph, tested, counter))) {
    return std::nullopt;
  }
  const Node &start = graph.arg(phi, 0), &step = graph.arg(phi, 1);
  u64 repeats = 0;
  for (u64 value = leastOf(graph, start);
       (applied(graph, test, direct ? value : applied(graph, tested, value)) != 0) == stays;
       value = applied(graph, step, value)) {
    if (++repeats > kMostRepeats) return std::nullopt;
  }
  if (start.isConstant()) return repeats;

  // A lane that starts higher leaves no later, if the counter rises to a limit without wrapping.
  const auto adds = [&](const Node& node) {
    return node.is(Op::Add) && graph.arg(node, 1).isSmall();
  };
  using enum ir::Compare;
  const ir::Compare how = test.mods.compare;
  const bool below = stays ? how == Lt || how == Le : how == Gt || how == Ge;
  if (!below || !start.isSmall() || !adds(step) || (!direct && !adds(tested))) return std::nullopt;
  const u64 last =
      start.bound + graph.arg(step, 1).bits * repeats + (direct ? 0 : graph.arg(tested, 1).bits);
  return last <= lowBits(ir::bitsOf(phi.cls) - 1) ? std::optional(repeats) : std::nullopt;
}

std::optional<u64> mostRepeats(const Graph& graph, const ir::Loop& loop) {
  for (BlockId id = loop.latch;; id = graph.blocks[id].dominator) {
    const GraphBlock& block = graph.blocks[id];
    if (block.condition != kNone && graph.loopOf(id) == &loop) {
      const bool stays = loop.contains(block.end.targets[0]);
      if (stays != loop.contains(block.end.targets[1])) {
        if (const auto found = repeatsWhile(graph, loop.header, graph[block.condition], stays))
          return found;
      }
    }
    if (id == loop.header) return std::nullopt;
  }
}

std::optional<u64> boundAfter(const Graph& graph, ValueId phi, u64 repeats) {
  const Node& start = graph.arg(graph[phi], 0);
  if (repeats == 0) return start.bound;
  const Node& step = graph.arg(graph[phi], 1);
  if (start.isConstant() && stepsFrom(graph, step, phi)) {
    u64 greatest = start.bits;
    for (u64 value = start.bits; repeats-- > 0;)
      greatest = std::max(greatest, value = applied(graph, step, value));
    return greatest;
  }
  if (!step.is(Op::Add) || std::ranges::count(step.args, phi) != 1) return std::nullopt;
  const Node& stride = graph.arg(step, step.args[0] == phi ? 1 : 0);
  if (!start.isSmall() || !stride.isSmall()) return std::nullopt;
  return start.bound + stride.bound * repeats;
}

}  // namespace

bool addInductionBounds(const Graph& graph, InductionBounds& bounds) {
  bool found = false;
  for (const ir::Loop& loop : graph.kernel.loops) {
    const GraphBlock& header = graph.blocks[loop.header];
    if (!header.reachable) continue;
    const std::optional<u64> repeats =
        header.predecessors.size() == 1 ? 0 : mostRepeats(graph, loop);
    if (!repeats) continue;
    for (const ValueId id : header.phis) {
      const Node& phi = graph[id];
      const std::optional<u64> bound = boundAfter(graph, id, *repeats);
      if (!bound || *bound >= phi.bound || *bound > lowBits(31) || phi.cls == ir::RegClass::Pred)
        continue;
      bounds[{loop.header, static_cast<ir::RegId>(phi.bits), phi.cls}] = *bound;
      found = true;
    }
  }
  return found;
}

}  // namespace margay::jit
