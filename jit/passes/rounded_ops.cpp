#include "jit/passes/rounded_ops.h"

#include <ranges>
#include <set>

namespace margay::jit {
namespace {

using ir::Op;

struct Routine {
  std::string_view name;
  RoundedOp op;
  u32 limit;  ///< What the test that calls for it compares with. For FCHK, what its lowering does.
};

/// They round to nearest. Those of the other directions have other names.
constexpr Routine kRoutines[] = {
    {"__cuda_sm3x_div_rn_noftz_f32_slowpath", RoundedOp::Quotient, 0x3e000000},
    {"__cuda_sm3x_div_rn_ftz_f32_slowpath", RoundedOp::FlushedQuotient, 0x3e000000},
    {"__cuda_sm20_rcp_rn_f32_slowpath", RoundedOp::Quotient, 0x01ffffff},
    {"__cuda_sm20_rcp_rn_ftz_f32_slowpath", RoundedOp::FlushedQuotient, 0x01ffffff},
    {"__cuda_sm20_sqrt_rn_f32_slowpath", RoundedOp::Root, 0x727fffff},
    {"__cuda_sm20_sqrt_rn_ftz_f32_slowpath", RoundedOp::FlushedRoot, 0x727fffff},
    {"__cuda_sm20_div_rn_f64_full", RoundedOp::Quotient, 0x00100000},
    {"__cuda_sm20_dblrcp_rn_slowpath_v3", RoundedOp::Quotient, 0x00400402},
    {"__cuda_sm20_dsqrt_rn_f64_mediumpath_v1", RoundedOp::Root, 0x7ca00000}};

const Routine* findRoutine(std::string_view name) {
  const Routine* found = std::ranges::find(kRoutines, name, &Routine::name);
  return found != std::end(kRoutines) ? found : nullptr;
}

/// The routine that a block enters, if it writes no memory before that.
const Routine* routineEnteredBy(const ir::Kernel& kernel, BlockId block) {
  for (const ir::Inst& inst : kernel.blocks[block].insts) {
    if (inst.origin != kNone) {
      if (const Routine* found =
              findRoutine(kernel.functions[kernel.origins[inst.origin].function]))
        return found;
    }
    if ((ir::info(inst.op).traits & ir::kWrites) != 0) break;
  }
  return nullptr;
}

/// Whether a fork is ptxas's test of the operands. Where those are constants, ptxas may call the
/// routine with no test, and the nearest fork is then the program's own.
bool testsFor(const ir::Block& fork, const Routine& routine) {
  std::set<ir::RegId> wanted{fork.end.condition.id()};
  for (const ir::Inst& inst : std::views::reverse(fork.insts)) {
    if (inst.dsts.size() != 1 || wanted.erase(inst.dsts[0].id()) == 0) continue;
    if (inst.op == Op::Compare && !inst.srcs[1].isReg && inst.srcs[1].bits == routine.limit)
      return true;
    for (const ir::Operand& src : inst.srcs) {
      if (src.isReg && src.cls == ir::RegClass::Pred) wanted.insert(src.id());
    }
  }
  return false;
}

ValueId withoutNegation(const Graph& graph, ValueId id) {
  return graph[id].is(Op::FNeg) ? graph[id].args[0] : id;
}

/// Whether every ballot on a fork's condition is one that `splitsGroup` finds.
bool knowsBallots(const Graph& graph, BlockId fork) {
  const GraphBlock& block = graph.blocks[fork];
  const auto ballots = std::ranges::count_if(block.nodes, [&](ValueId id) {
    if (graph[id].kind != Node::Kind::Effect || graph[id].op != Op::Ballot) return false;
    const ValueId vote = graph[id].args[1];
    return vote == block.condition ||
           (graph[vote].is(Op::Xor) && graph[vote].args[0] == block.condition);
  });
  const ir::Block& source = graph.kernel.blocks[fork];
  return ballots == std::ranges::count_if(source.insts, [&](const ir::Inst& inst) {
           return splitsGroup(source, inst);
         });
}

/// The one phi that takes the last step from the fast way, if nothing else there depends on that.
const Node* findResult(const Graph& graph, const GraphBlock& join, size_t edge) {
  const auto fastArg = [&](ValueId phi) { return graph[phi].args[edge]; };
  const auto found = std::ranges::find_if(
      join.phis, [&](ValueId phi) { return residualOf(graph, fastArg(phi)).has_value(); });
  if (found == join.phis.end()) return nullptr;
  std::set<ValueId> dependent{fastArg(*found)};
  const auto depends = [&](ValueId id) { return dependent.contains(id); };
  for (const BlockId block : {join.dominator, join.predecessors[edge]}) {
    for (const ValueId id : graph.blocks[block].nodes) {
      if (std::ranges::none_of(graph[id].args, depends)) continue;
      if (graph[id].kind == Node::Kind::Effect && graph[id].op != Op::Ballot) return nullptr;
      dependent.insert(id);
    }
  }
  const auto isOther = [&](ValueId phi) {
    return phi != *found && (depends(fastArg(phi)) || residualOf(graph, fastArg(phi)));
  };
  return std::ranges::any_of(join.phis, isOther) ? nullptr : &graph[*found];
}

}  // namespace

bool splitsGroup(const ir::Block& block, const ir::Inst& inst) {
  if (inst.op != Op::Ballot || inst.srcs[1] != block.end.condition) return false;
  return std::none_of(&inst + 1, block.insts.data() + block.insts.size(),
                      [&](const ir::Inst& later) {
                        return std::ranges::count(later.dsts, block.end.condition) != 0;
                      });
}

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
  if (std::ranges::none_of(graph.kernel.functions, findRoutine)) return found;
  for (BlockId id = 0; id < graph.blocks.size(); ++id) {
    const GraphBlock& join = graph.blocks[id];
    const GraphBlock& fork = graph.blocks[join.dominator];
    if (join.predecessors.size() < 2 || fork.condition == kNone || graph.isHeader(id)) continue;
    for (size_t side = 0; side < 2; ++side) {
      const BlockId slow = fork.end.targets[side], fast = fork.end.targets[1 - side];
      const Routine* routine = slow != id ? routineEnteredBy(graph.kernel, slow) : nullptr;
      if (routine == nullptr || !testsFor(graph.kernel.blocks[join.dominator], *routine)) continue;
      const BlockId source = fast == id ? join.dominator : fast;
      const auto edge = std::ranges::find(join.predecessors, source);
      const auto isSlow = [&](BlockId block) { return graph.dominates(slow, block); };
      if (edge == join.predecessors.end() || !knowsBallots(graph, join.dominator) ||
          std::ranges::count_if(join.predecessors, isSlow) + 1 != std::ssize(join.predecessors)) {
        continue;
      }
      const Node* phi =
          findResult(graph, join, static_cast<size_t>(edge - join.predecessors.begin()));
      if (phi == nullptr) continue;
      const auto low = static_cast<ir::RegId>(phi->bits);
      const auto high = highOf.find({id, low});
      found.fastWays[join.dominator] = fast;
      found.results.insert(
          {source, {routine->op, low, high != highOf.end() ? high->second : kNone}});
    }
  }
  return found;
}

}  // namespace margay::jit
