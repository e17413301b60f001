// Needs the block order of ir::Kernel: one walk then sees every predecessor but a latch first.
#include "jit/passes/build_graph.h"

#include "emulator/ir/analysis/live_registers.h"
#include "jit/analysis/induction.h"
#include "jit/analysis/retries.h"
#include "jit/passes/folder.h"
#include "jit/passes/register_homes.h"
#include "jit/passes/snapshots.h"
#include "jit/passes/word_pairs.h"

namespace margay::jit {
namespace {

/// An access of words may also have wider registers.
bool areWords(std::span<const ir::Operand> values) {
  return std::ranges::count(values, ir::RegClass::B32, &ir::Operand::cls) == std::ssize(values);
}

/// Work is counted in steps through snapshots, and an argument of a phi is this many.
constexpr u64 kArgumentWork = 32;

/// Phis can need as many arguments as there are registers times edges, for instance where each case
/// of a switch writes a register of its own. Ordinary kernels need far fewer than this allows.
u64 workAllowedFor(const ir::Kernel& kernel) {
  constexpr u64 kArgumentsPerInstruction = 8, kFreeArguments = 2048;
  u64 size = 0;
  for (const ir::Block& block : kernel.blocks) size += block.insts.size() + 1;
  return (kFreeArguments + size * kArgumentsPerInstruction) * kArgumentWork;
}

/// What every attempt at a kernel's graph starts from.
struct Plan {
  const ir::LiveRegisters live;
  std::vector<RegisterHome> homes;
  u64 allowedWork;
  WordPairs pairs;
  InductionBounds inductions;
  RoundedOps rounded;
};

class GraphBuilder {
 public:
  GraphBuilder(Graph& graph, const Plan& plan)
      : graph_(graph),
        kernel_(graph.kernel),
        plan_(plan),
        folder_(graph),
        snapshots_(kernel_.registers.size()),
        atEnd_(kernel_.blocks.size()),
        held_(kernel_.registers.size()) {}

  /// Returns false if that takes more work than the plan allows.
  bool run() {
    for (ir::RegId reg : plan_.live.at(0)) {
      if (plan_.homes[reg] == RegisterHome::Variable) continue;
      assign(reg, folder_.constant(kernel_.registers[reg].cls, 0));
    }
    graph_.blocks[0].reachable = true;
    for (BlockId id = 0; id < kernel_.blocks.size() && !isOverworked(); ++id) {
      if (!graph_.blocks[id].reachable) continue;
      folder_.moveTo(block_ = id);
      if (id != 0) enter(id);
      if (isOverworked()) break;
      for (const ir::Inst& inst : kernel_.blocks[id].insts) translate(id, inst);
      leave(id);
    }
    return !isOverworked();
  }

  /// Whether some steps that the plan names had been folded into something else.
  bool missedSteps() const { return missedSteps_; }

 private:
  /// A register's value, as some block last read or wrote it.
  struct Held {
    ValueId value = kNone;
    BlockId seenIn = kNone, writtenIn = kNone;
  };

  bool isOverworked() const {
    return snapshots_.steps() + arguments_ * kArgumentWork > plan_.allowedWork;
  }

  ValueId read(ir::RegId reg) {
    Held& held = held_[reg];
    const RegisterHome home = plan_.homes[reg];
    if (home == RegisterHome::Fixed || std::exchange(held.seenIn, block_) == block_)
      return held.value;
    return held.value =
               home == RegisterHome::Phis
                   ? snapshots_.get(atStart_, reg)
                   : folder_.readVariable(ir::Operand::reg(kernel_.registers[reg].cls, reg));
  }

  void assign(ir::RegId reg, ValueId value) {
    if (held_[reg].writtenIn != block_ && plan_.homes[reg] != RegisterHome::Fixed)
      written_.push_back(reg);
    held_[reg] = {value, block_, block_};
  }

  /// Hands what the block wrote to those after it.
  void publish(std::span<const BlockId> successors) {
    Snapshots::Snapshot snapshot = atStart_;
    for (const ir::RegId reg : written_) {
      const auto reads = [&](BlockId target) { return plan_.live.contains(target, reg); };
      if (std::ranges::none_of(successors, reads)) continue;
      if (plan_.homes[reg] == RegisterHome::Phis) {
        snapshots_.set(snapshot, reg, held_[reg].value);
      } else {
        folder_.writeVariable(reg, held_[reg].value);
      }
    }
    written_.clear();
    atEnd_[block_] = snapshot;
    snapshots_.freeze();
  }

  void findDominator(GraphBlock& block) {
    BlockId common = block.predecessors[0];
    for (BlockId other : block.predecessors) {
      while (!graph_.dominates(common, other)) {
        const GraphBlock& below = graph_.blocks[common];
        common = graph_.dominates(below.farDominator, other) ? below.dominator : below.farDominator;
      }
    }
    const GraphBlock &parent = graph_.blocks[common], &far = graph_.blocks[parent.farDominator];
    const bool doubles =
        parent.depth - far.depth == far.depth - graph_.blocks[far.farDominator].depth;
    block.dominator = common;
    block.farDominator = doubles ? far.farDominator : common;
    block.depth = parent.depth + 1;
  }

  /// The low word and the high word of each pair that shares a phi in a block.
  std::vector<std::pair<ir::RegId, ir::RegId>> pairsAt(BlockId id) const {
    std::vector<std::pair<ir::RegId, ir::RegId>> pairs;
    const auto& all = plan_.pairs.highOf;
    for (auto at = all.lower_bound({id, 0}); at != all.end() && at->first.first == id; ++at)
      pairs.emplace_back(at->first.second, at->second);
    return pairs;
  }

  /// Adds the registers that a loop writes and that are live at its header.
  void findCarried(const ir::Loop& loop, std::vector<ir::RegId>& found) const {
    for (BlockId id = loop.header; id <= loop.latch; ++id) {
      for (const ir::Inst& inst : kernel_.blocks[id].insts) {
        for (const ir::Operand& dst : inst.dsts) {
          if (plan_.homes[dst.id()] == RegisterHome::Phis &&
              plan_.live.contains(loop.header, dst.id())) {
            found.push_back(dst.id());
          }
        }
      }
    }
  }

  /// The registers that may need a phi in a block, in ascending order.
  std::vector<ir::RegId> findCandidates(BlockId id) {
    std::vector<ir::RegId> found;
    for (const auto& pair : pairsAt(id)) found.push_back(pair.first);
    if (graph_.isHeader(id)) findCarried(*graph_.loopOf(id), found);

    // If the block is where loops are left, what they wrote differs from before them.
    const std::vector<BlockId>& sources = graph_.blocks[id].predecessors;
    BlockId previous = sources[0];
    while (!graph_.inLoopsOf(previous, id)) previous = graph_.loopOf(previous)->header - 1;
    for (const BlockId source : sources) {
      snapshots_.findDifferences(atEnd_[std::exchange(previous, source)], atEnd_[source],
                                 plan_.live, id, found);
      if (isOverworked()) return {};
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  void enter(BlockId id) {
    findDominator(graph_.blocks[id]);
    const std::vector<BlockId>& sources = graph_.blocks[id].predecessors;
    atStart_ = atEnd_[sources[0]];
    std::vector<ValueId> values;
    for (const ir::RegId reg : findCandidates(id)) {
      if (plan_.pairs.highs.contains({id, reg})) continue;
      arguments_ += sources.size();
      if (isOverworked()) return;
      const ir::RegId high = highOf(id, reg);
      values.clear();
      if (high != kNone) values = std::move(packs_[{id, reg}]);
      for (size_t edge = values.size(); edge < sources.size(); ++edge)
        values.push_back(snapshots_.get(atEnd_[sources[edge]], reg));
      const bool needsPhi = graph_.isHeader(id) ||
                            std::ranges::count(values, values[0]) != std::ssize(values) ||
                            !graph_.inLoopsOf(graph_[values[0]].block, id);
      const ValueId value = needsPhi ? folder_.phi(values, reg) : values[0];
      if (const auto found = plan_.inductions.find({id, reg, graph_[value].cls});
          found != plan_.inductions.end()) {
        graph_.nodes[value].bound = found->second;
      }
      if (high != kNone) assign(high, folder_.word(value, 1));
      assign(reg, high != kNone ? folder_.word(value, 0) : value);
    }
  }

  ir::RegId highOf(BlockId block, ir::RegId reg) const {
    const auto found = plan_.pairs.highOf.find({block, reg});
    return found == plan_.pairs.highOf.end() ? kNone : found->second;
  }

  /// What a register brings to its phi in `target`.
  ValueId outgoing(BlockId target, ir::RegId reg) {
    const ir::RegId high = highOf(target, reg);
    return high == kNone ? read(reg) : folder_.pack(read(reg), read(high));
  }

  ValueId valueOf(const ir::Operand& operand) {
    return operand.isReg ? read(operand.id()) : folder_.constant(operand.cls, operand.bits);
  }

  /// A copy of one whole piece, as `cp.async` usually is, becomes a load and a store.
  bool copyThroughRegisters(const ir::Inst& copy, const std::vector<ValueId>& args) {
    constexpr size_t kSource = 2, kBytes = 4, kPresent = 5, kPiece = 6;
    const u64 bytes = copy.srcs[kPiece].bits;
    if (bytes < sizeof(u32)) return false;
    for (const ValueId size : {args[kBytes], args[kPresent]}) {
      if (!graph_[size].isConstant() || graph_[size].bits != bytes) return false;
    }
    ir::Inst access = copy;
    access.op = ir::Op::Load;
    access.mods = {.type = ir::Type::U32, .space = copy.mods.as<ir::Space>()};
    access.dsts.assign(bytes / sizeof(u32), ir::imm32(0));
    std::vector<ValueId> words = folder_.instruction(access, {args[kSource], args[kSource + 1]});
    words.insert(words.begin(), {args[0], args[1]});
    access.op = ir::Op::Store;
    access.mods.space = copy.mods.space;
    access.dsts.clear();
    folder_.instruction(access, std::move(words));
    return true;
  }

  void translate(BlockId block, const ir::Inst& inst) {
    std::vector<ValueId> args;
    args.reserve(inst.srcs.size());
    for (const ir::Operand& src : inst.srcs) args.push_back(valueOf(src));
    if (const auto fast = plan_.rounded.fastWays.find(block);
        fast != plan_.rounded.fastWays.end() && splitsGroup(kernel_.blocks[block], inst)) {
      args[1] = folder_.constant(ir::RegClass::Pred,
                                 kernel_.blocks[block].end.targets[0] == fast->second ? 1 : 0);
    }
    if (inst.op == ir::Op::Copy && copyThroughRegisters(inst, args)) return;
    if (inst.op == ir::Op::Store && storePairs(inst, args)) return;
    const bool paired = inst.op == ir::Op::Load && movesWordPairs(inst.mods, inst.dsts.size()) &&
                        areWords(inst.dsts) && plan_.pairs.loads.contains({block, inst.origin});
    const std::vector<ValueId> results =
        folder_.instruction(paired ? widened(inst) : inst, std::move(args),
                            isRetriedSwap(kernel_, plan_.live, block, inst));
    for (u32 i = 0; i < inst.dsts.size(); ++i)
      assign(inst.dsts[i].id(), paired ? folder_.word(results[i / 2], i % 2) : results[i]);
  }

  /// Only the modifiers of an access and the classes of its results matter to the folder.
  static ir::Inst widened(ir::Inst access) {
    access.mods.type = ir::Type::U64;
    access.dsts.assign(access.dsts.size() / 2, ir::imm64(0));
    return access;
  }

  /// Stores 64-bit values whole, if the words are nothing but their halves.
  bool storePairs(const ir::Inst& store, const std::vector<ValueId>& args) {
    if (!movesWordPairs(store.mods, args.size() - 2) || !areWords(std::span(store.srcs).subspan(2)))
      return false;
    std::vector<ValueId> joined{args[0], args[1]};
    for (size_t i = 2; i < args.size(); i += 2) {
      joined.push_back(folder_.pack(args[i], args[i + 1]));
      if (graph_[joined.back()].is(ir::Op::Pack)) return false;
    }
    folder_.instruction(widened(store), std::move(joined));
    return true;
  }

  void replaceSteps(const RoundedOps::Result& result) {
    const bool pair = result.high != kNone;
    const ValueId low = read(result.low);
    const ValueId value =
        folder_.rounded(result.op, pair ? folder_.pack(low, read(result.high)) : low);
    missedSteps_ |= value == kNone;
    if (value == kNone) return;
    if (pair) assign(result.high, folder_.word(value, 1));
    assign(result.low, pair ? folder_.word(value, 0) : value);
  }

  void leave(BlockId id) {
    GraphBlock& block = graph_.blocks[id];
    block.end = kernel_.blocks[id].end;
    for (auto [at, end] = plan_.rounded.results.equal_range(id); at != end; ++at)
      replaceSteps(at->second);
    if (const auto fast = plan_.rounded.fastWays.find(id); fast != plan_.rounded.fastWays.end()) {
      block.end.kind = ir::Terminator::Kind::Jump;
      block.end.targets[0] = fast->second;
    }
    if (block.end.kind == ir::Terminator::Kind::Branch) {
      block.condition = valueOf(block.end.condition);
      if (graph_[block.condition].is(ir::Op::Xor) &&
          graph_.arg(graph_[block.condition], 1).isConstant()) {
        block.condition = graph_[block.condition].args[0];
        std::swap(block.end.targets[0], block.end.targets[1]);
      }
      if (graph_[block.condition].isConstant()) {
        block.end.kind = ir::Terminator::Kind::Jump;
        block.end.targets[0] = block.end.targets[graph_[block.condition].bits != 0 ? 0 : 1];
        block.condition = kNone;
      }
    }
    for (BlockId target : block.successors()) {
      graph_.blocks[target].reachable = true;
      graph_.blocks[target].predecessors.push_back(id);
      if (target <= id) {
        for (ValueId phi : graph_.blocks[target].phis) {
          const ValueId value = outgoing(target, static_cast<ir::RegId>(graph_[phi].bits));
          graph_.nodes[phi].args.push_back(value);
        }
        continue;
      }
      for (const auto& [low, high] : pairsAt(target))
        packs_[{target, low}].push_back(outgoing(target, low));
    }
    publish(block.successors());
  }

  Graph& graph_;
  const ir::Kernel& kernel_;
  const Plan& plan_;
  Folder folder_;
  Snapshots snapshots_;
  std::vector<Snapshots::Snapshot> atEnd_;  ///< By block.
  /// By block and low word: the value of a pair on each edge so far.
  std::map<std::pair<BlockId, ir::RegId>, std::vector<ValueId>> packs_;
  u64 arguments_ = 0;
  bool missedSteps_ = false;

  BlockId block_ = 0;
  Snapshots::Snapshot atStart_ = Snapshots::kBlank;
  std::vector<Held> held_;
  std::vector<ir::RegId> written_;
};

/// Counts uses, and drops what no effect or branch depends on. A load stays, since it may fault.
void prune(Graph& graph) {
  std::vector<ValueId> open;
  const auto use = [&](ValueId id) {
    if (graph.nodes[id].uses++ == 0) open.push_back(id);
  };
  for (const GraphBlock& block : graph.blocks) {
    if (block.condition != kNone) use(block.condition);
    for (ValueId id : block.nodes) {
      if (graph[id].kind == Node::Kind::Effect) use(id);
    }
  }
  while (!open.empty()) {
    const ValueId id = open.back();
    open.pop_back();
    std::ranges::for_each(graph[id].args, use);
  }
  const auto unused = [&](ValueId id) { return graph[id].uses == 0; };
  for (GraphBlock& block : graph.blocks) {
    std::erase_if(block.phis, unused);
    std::erase_if(block.nodes, unused);
  }
}

}  // namespace

Graph buildGraph(const ir::Kernel& kernel, const Assumptions& assumptions) {
  Plan plan{ir::LiveRegisters(kernel), {}, workAllowedFor(kernel)};
  plan.homes = chooseHomes(kernel, plan.live);
  Graph graph{kernel, assumptions};
  bool missedSteps = false;
  const auto build = [&] {
    graph.nodes.clear();
    graph.blocks.assign(kernel.blocks.size(), {});
    GraphBuilder builder(graph, plan);
    if (!builder.run()) return false;
    prune(graph);
    missedSteps = builder.missedSteps();
    return true;
  };
  graph.hasVariables = !build();
  plan.allowedWork = ~u64{0};
  if (graph.hasVariables) {
    makeVariables(kernel, plan.homes);
    build();
  }
  plan.pairs = findWordPairs(graph);
  // A bound may follow from another, or from a pair's being one value.
  constexpr u32 kMostRebuilds = 3;
  for (u32 round = 0; round < kMostRebuilds; ++round) {
    if (!addInductionBounds(graph, plan.inductions) && (round > 0 || plan.pairs.empty())) break;
    build();
  }
  plan.rounded = findRoundedOps(graph, plan.pairs.highOf);
  if (!plan.rounded.results.empty()) build();
  if (missedSteps) {
    plan.rounded = {};
    build();
  }
  return graph;
}

}  // namespace margay::jit
