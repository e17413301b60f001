#include "jit/inspect/verify.h"

#include <fmt/core.h>

#include <stdexcept>

namespace margay::jit {
namespace {

void expect(bool holds, std::string_view subject, size_t number, std::string_view problem) {
  if (!holds) throw std::logic_error(fmt::format("{}{} {}", subject, number, problem));
}

class GraphVerifier {
 public:
  explicit GraphVerifier(const Graph& graph) : graph_(graph), defined_(graph.nodes.size()) {}

  void run() {
    for (BlockId id = 0; id < graph_.blocks.size(); ++id) {
      if (graph_.blocks[id].reachable) checkBlock(id);
    }
    for (const GraphBlock& block : graph_.blocks) {
      for (const ValueId phi : block.phis) checkPhi(phi, block.predecessors);
    }
  }

 private:
  void checkUse(ValueId id, BlockId block) const {
    const Node& node = graph_[id];
    if (node.isConstant()) return;
    expect(defined_[node.kind == Node::Kind::Result ? node.args[0] : id] &&
               graph_.dominates(node.block, block),
           "v", id, "is used where it may not be defined");
    expect(graph_.inLoopsOf(node.block, block), "v", id, "leaves its loop without a phi");
  }

  void define(ValueId id, BlockId block) {
    expect(graph_[id].block == block && !defined_[id], "v", id, "is in the wrong block, or in two");
    defined_[id] = true;
  }

  void checkBlock(BlockId id) {
    const GraphBlock& block = graph_.blocks[id];
    for (const ValueId phi : block.phis) define(phi, id);
    for (const ValueId node : block.nodes) {
      for (const ValueId argument : graph_[node].args) checkUse(argument, id);
      define(node, id);
    }
    if (block.end.kind == ir::Terminator::Kind::Branch) checkUse(block.condition, id);
    for (const BlockId next : block.successors())
      expect(next > id || graph_.isLatch(id), "b", id, "jumps backwards, and is no latch");
  }

  void checkPhi(ValueId id, const std::vector<BlockId>& sources) const {
    const Node& phi = graph_[id];
    expect(phi.args.size() == sources.size(), "v", id, "needs one argument for each edge");
    for (size_t edge = 0; edge < sources.size(); ++edge) {
      expect(graph_.arg(phi, edge).cls == phi.cls, "v", id, "joins values of two classes");
      checkUse(phi.args[edge], sources[edge]);
    }
  }

  const Graph& graph_;
  std::vector<bool> defined_;
};

}  // namespace

void verify(const Graph& graph) { GraphVerifier(graph).run(); }

void verify(const x86::Function& function) {
  using x86::Code;
  std::vector<bool> marked(function.labels), awaited(function.labels),
      defined(function.regs.size());
  // A join's register is blended into, and so read, even by the first edge that reaches it.
  for (const x86::Inst& inst : function.code) {
    if (inst.code == Code::Move || inst.code == Code::Blend) defined[inst.dst] = true;
  }
  for (const x86::Inst& inst : function.code) {
    function.forEachSource(inst, [&](x86::Reg reg) {
      expect(reg < x86::kPinnedCount || defined[reg] ||
                 function.regs[reg].home != x86::RegInfo::Home::None,
             "register ", reg, "is read before it is defined");
    });
    if (inst.dst != kNone) defined[inst.dst] = true;
    if (inst.code == Code::LoopJump) {
      for (const x86::PhiMove& move : function.phiMoves[static_cast<size_t>(inst.imm)])
        defined[move.phi] = true;
    }
    if (inst.label == kNone || inst.code == Code::LaneRoutine) continue;
    expect(!marked[inst.label] || inst.code == Code::LoopJump, "L", inst.label,
           "is marked twice, or jumped back to");
    marked[inst.label] = marked[inst.label] || inst.code == Code::Mark;
    awaited[inst.label] = true;
  }
  for (x86::Label label = 0; label < function.labels; ++label)
    expect(marked[label] == awaited[label], "L", label, "is never marked");
}

}  // namespace margay::jit
