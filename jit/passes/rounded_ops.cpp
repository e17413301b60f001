#include "jit/passes/rounded_ops.h"

namespace margay::jit {
namespace {

using ir::Op;

/// They round to nearest. Those of the other directions have other names.
constexpr std::pair<std::string_view, RoundedOp> kRoutines[] = {
    {"__cuda_sm3x_div_rn_noftz_f32_slowpath", RoundedOp::Quotient},
    {"__cuda_sm3x_div_rn_ftz_f32_slowpath", RoundedOp::FlushedQuotient},
    {"__cuda_sm20_rcp_rn_f32_slowpath", RoundedOp::Quotient},
    {"__cuda_sm20_rcp_rn_ftz_f32_slowpath", RoundedOp::FlushedQuotient},
    {"__cuda_sm20_sqrt_rn_f32_slowpath", RoundedOp::Root},
    {"__cuda_sm20_sqrt_rn_ftz_f32_slowpath", RoundedOp::FlushedRoot},
    {"__cuda_sm20_div_rn_f64_full", RoundedOp::Quotient},
    {"__cuda_sm20_dblrcp_rn_slowpath_v3", RoundedOp::Quotient},
    {"__cuda_sm20_dsqrt_rn_f64_mediumpath_v1", RoundedOp::Root}};

std::optional<RoundedOp> opOfRoutine(std::string_view name) {
  for (const auto& [its, op] : kRoutines) {
    if (name == its) return op;
  }
  return std::nullopt;
}

/// The op of the routine that a block enters, if nothing but moves come before that.
std::optional<RoundedOp> opEnteredBy(const ir::Kernel& kernel, BlockId block) {
  for (const ir::Inst& inst : kernel.blocks[block].insts) {
    if (inst.origin != kNone) {
      if (const auto op = opOfRoutine(kernel.functions[kernel.origins[inst.origin].function]))
        return op;
    }
    if (ir::info(inst.op).kind != ir::OpKind::Pure && inst.op != Op::Special && inst.op != Op::Load)
      break;
  }
  return std::nullopt;
}

ValueId withoutNegation(const Graph& graph, ValueId id) {
  return graph[id].is(Op::FNeg) ? graph[id].args[0] : id;
}

}  // namespace

std::optional<Residual> residualOf(const Graph& graph, ValueId lastStep) {
  const Node& last = graph[lastStep];
  if (!last.is(Op::FFma) || last.mods.round != ir::Round::Nearest || last.mods.has(ir::kSat))
    return std::nullopt;
  for (size_t i = 0; i < 4; ++i) {
    const ValueId multiplied = last.args[i / 2];
    const Node& residual = graph[withoutNegation(graph, multiplied)];
    if (residual.is(Op::FFma) && residual.args[i % 2] == last.args[2])
      return Residual{residual.args[2], residual.args[1 - i % 2], graph[multiplied].is(Op::FNeg)};
  }
  return std::nullopt;
}

RoundedOps findRoundedOps(const Graph& graph,
                          const std::map<std::pair<BlockId, ir::RegId>, ir::RegId>& highOf) {
  RoundedOps found;
  if (std::ranges::none_of(graph.kernel.functions,
                           [](const std::string& name) { return opOfRoutine(name).has_value(); }))
    return found;
  for (BlockId id = 0; id < graph.blocks.size(); ++id) {
    const GraphBlock& join = graph.blocks[id];
    const GraphBlock& fork = graph.blocks[join.dominator];
    if (join.predecessors.size() < 2 || fork.condition == kNone || graph.isHeader(id)) continue;
    for (size_t side = 0; side < 2; ++side) {
      const BlockId slow = fork.end.targets[side], fast = fork.end.targets[1 - side];
      const std::optional<RoundedOp> op =
          slow != id ? opEnteredBy(graph.kernel, slow) : std::nullopt;
      const BlockId source = fast == id ? join.dominator : fast;
      const auto edge = std::ranges::find(join.predecessors, source);
      const auto isSlow = [&](BlockId block) { return graph.dominates(slow, block); };
      if (!op || edge == join.predecessors.end() || join.phis.size() != 1 ||
          std::ranges::count_if(join.predecessors, isSlow) + 1 != std::ssize(join.predecessors)) {
        continue;
      }
      const Node& phi = graph[join.phis[0]];
      if (!residualOf(graph, phi.args[static_cast<size_t>(edge - join.predecessors.begin())]))
        continue;
      const auto low = static_cast<ir::RegId>(phi.bits);
      const auto high = highOf.find({id, low});
      found.fastWays[join.dominator] = fast;
      found.results.insert({source, {*op, low, high != highOf.end() ? high->second : kNone}});
    }
  }
  return found;
}

}  // namespace margay::jit
