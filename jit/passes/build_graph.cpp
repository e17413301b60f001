// Needs the block order of ir::Kernel: one walk then sees every predecessor but a latch first.
#include "jit/passes/build_graph.h"

#include "emulator/ir/live_registers.h"
#include "jit/passes/folder.h"
#include "jit/passes/word_pairs.h"

namespace margay::jit {
namespace {

/// An access of words may also have wider registers.
bool areWords(std::span<const ir::Operand> values) {
  return std::ranges::count(values, ir::RegClass::B32, &ir::Operand::cls) == std::ssize(values);
}

class GraphBuilder {
 public:
  GraphBuilder(Graph& graph, const WordPairs& pairs)
      : graph_(graph),
        pairs_(pairs),
        kernel_(graph.kernel),
        folder_(graph),
        live_(ir::liveRegisters(kernel_)),
        incoming_(kernel_.blocks.size()),
        writers_(kernel_.registers.size()),
        current_(kernel_.registers.size()) {
    for (BlockId id = 0; id < kernel_.blocks.size(); ++id) {
      for (const ir::Inst& inst : kernel_.blocks[id].insts) {
        for (const ir::Operand& dst : inst.dsts) writers_[dst.id()].push_back(id);
      }
    }
  }

  void run() {
    for (ir::RegId reg : live_[0]) current_[reg] = folder_.constant(kernel_.registers[reg].cls, 0);
    graph_.blocks[0].reachable = true;
    for (BlockId id = 0; id < kernel_.blocks.size(); ++id) {
      if (!graph_.blocks[id].reachable) continue;
      folder_.moveTo(id);
      if (id != 0) enter(id);
      for (const ir::Inst& inst : kernel_.blocks[id].insts) translate(id, inst);
      leave(id);
    }
  }

 private:
  void findDominator(GraphBlock& block) {
    BlockId common = block.predecessors[0];
    for (BlockId other : block.predecessors) {
      while (!graph_.dominates(common, other)) common = graph_.blocks[common].dominator;
    }
    const GraphBlock &parent = graph_.blocks[common], &far = graph_.blocks[parent.farDominator];
    const bool doubles =
        parent.depth - far.depth == far.depth - graph_.blocks[far.farDominator].depth;
    block.dominator = common;
    block.farDominator = doubles ? far.farDominator : common;
    block.depth = parent.depth + 1;
  }

  bool writtenIn(const ir::Loop& loop, ir::RegId reg) const {
    const auto writer = std::ranges::lower_bound(writers_[reg], loop.header);
    return writer != writers_[reg].end() && *writer <= loop.latch;
  }

  void enter(BlockId id) {
    findDominator(graph_.blocks[id]);
    const std::vector<std::vector<ValueId>> edges = std::move(incoming_[id]);
    std::vector<ValueId> values;
    for (size_t i = 0; i < live_[id].size(); ++i) {
      const ir::RegId reg = live_[id][i];
      if (pairs_.highs.contains({id, reg})) continue;
      const ir::RegId high = highOf(id, reg);
      values.clear();
      for (const std::vector<ValueId>& edge : edges) values.push_back(edge[i]);
      const bool needsPhi = graph_.isHeader(id)
                                ? high != kNone || writtenIn(*graph_.loopOf(id), reg)
                                : std::ranges::count(values, values[0]) != std::ssize(values) ||
                                      !graph_.inLoopsOf(graph_[values[0]].block, id);
      current_[reg] = needsPhi ? folder_.phi(values, reg) : values[0];
      if (high == kNone) continue;
      current_[high] = folder_.word(current_[reg], 1);
      current_[reg] = folder_.word(current_[reg], 0);
    }
  }

  ir::RegId highOf(BlockId block, ir::RegId reg) const {
    const auto found = pairs_.highOf.find({block, reg});
    return found == pairs_.highOf.end() ? kNone : found->second;
  }

  /// What a register brings to its phi in `target`.
  ValueId outgoing(BlockId target, ir::RegId reg) {
    const ir::RegId high = highOf(target, reg);
    return high == kNone ? current_[reg] : folder_.pack(current_[reg], current_[high]);
  }

  ValueId valueOf(const ir::Operand& operand) {
    return operand.isReg ? current_[operand.id()] : folder_.constant(operand.cls, operand.bits);
  }

  /// A copy of one whole piece, as `cp.async` usually is, becomes a load and a store.
  bool copyThroughRegisters(const ir::Inst& copy, const std::vector<ValueId>& args) {
    constexpr size_t kSource = 2, kBytes = 4, kPresent = 5, kPiece = 6;
    const u64 bytes = copy.srcs[kPiece].bits;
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
    if (inst.op == ir::Op::Copy && copyThroughRegisters(inst, args)) return;
    if (inst.op == ir::Op::Store && storePairs(inst, args)) return;
    const bool paired = inst.op == ir::Op::Load && movesWordPairs(inst.mods, inst.dsts.size()) &&
                        areWords(inst.dsts) && pairs_.loads.contains({block, inst.origin});
    const std::vector<ValueId> results =
        folder_.instruction(paired ? widened(inst) : inst, std::move(args));
    for (u32 i = 0; i < inst.dsts.size(); ++i)
      current_[inst.dsts[i].id()] = paired ? folder_.word(results[i / 2], i % 2) : results[i];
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

  void leave(BlockId id) {
    GraphBlock& block = graph_.blocks[id];
    block.end = kernel_.blocks[id].end;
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
      std::vector<ValueId>& values = incoming_[target].emplace_back();
      for (ir::RegId reg : live_[target]) values.push_back(outgoing(target, reg));
    }
  }

  Graph& graph_;
  const WordPairs& pairs_;
  const ir::Kernel& kernel_;
  Folder folder_;
  std::vector<std::vector<ir::RegId>> live_;
  std::vector<std::vector<std::vector<ValueId>>> incoming_;  ///< By block, edge and live register.
  std::vector<std::vector<BlockId>> writers_;
  std::vector<ValueId> current_;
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

Graph buildWith(const ir::Kernel& kernel, Dim3 block, bool clustered, const WordPairs& pairs) {
  Graph graph{
      kernel, Geometry(block), {}, std::vector<GraphBlock>(kernel.blocks.size()), clustered};
  GraphBuilder(graph, pairs).run();
  prune(graph);
  return graph;
}

}  // namespace

Graph buildGraph(const ir::Kernel& kernel, Dim3 block, bool clustered) {
  Graph graph = buildWith(kernel, block, clustered, {});
  const WordPairs pairs = findWordPairs(graph);
  if (pairs.empty()) return graph;
  return buildWith(kernel, block, clustered, pairs);
}

}  // namespace margay::jit
