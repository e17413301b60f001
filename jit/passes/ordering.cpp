#include "jit/passes/ordering.h"

#include <utility>

namespace margay::jit {
namespace {

bool isAnchor(const Node& node) {
  return node.kind == Node::Kind::Effect &&
         (node.op != ir::Op::Load || node.mods.ordering.isStrong());
}

class Orderer {
 public:
  explicit Orderer(Graph& graph) : graph_(graph), facts_(graph.nodes.size()) {}

  void order(BlockId id) {
    block_ = id;
    placed_ = &graph_.blocks[id].nodes;
    const std::vector<ValueId> nodes = std::exchange(*placed_, {});
    std::ranges::for_each(nodes, [&](ValueId node) { survey(node); });
    for (auto first = nodes.begin(); first != nodes.end();) {
      auto last = std::find_if(first, nodes.end(), [&](ValueId n) { return isAnchor(graph_[n]); });
      const ValueId anchor = last != nodes.end() ? *last++ : kNone;
      for (; first != last; ++first) {
        const bool isRoot = facts_[*first].firstUser > facts_[last[-1]].place;
        if (isRoot && *first != anchor) demand(*first);
      }
      if (anchor != kNone) demand(anchor);
    }
  }

 private:
  struct Facts {
    bool pending = false;
    u32 place = 0;          ///< In the order as it was.
    u32 firstUser = kNone;  ///< Likewise.
    u32 height = 0;         ///< Of the longest chain to it within the block.
    u32 usesSeen = 0;
    std::vector<ValueId> users;  ///< Within the block.
  };

  ValueId producerOf(ValueId value) const {
    return graph_[value].kind == Node::Kind::Result ? graph_[value].args[0] : value;
  }
  bool isPending(ValueId value) const { return facts_[producerOf(value)].pending; }
  bool isLocal(ValueId value) const {
    return graph_[value].block == block_ && !graph_[value].isConstant();
  }

  void survey(ValueId id) {
    Facts& facts = facts_[id];
    facts.pending = true;
    facts.place = ++surveyed_;
    for (ValueId arg : graph_[id].args) {
      if (isLocal(arg)) facts_[arg].users.push_back(id);
      if (!isPending(arg)) continue;
      Facts& producer = facts_[producerOf(arg)];
      producer.firstUser = std::min(producer.firstUser, facts.place);
      facts.height = std::max(facts.height, producer.height + 1);
    }
  }

  /// Places a node after what it needs, the longest chain first.
  void demand(ValueId root) {
    for (std::vector<ValueId> stack{root}; !stack.empty();) {
      ValueId highest = kNone;
      for (ValueId arg : graph_[stack.back()].args) {
        if (isPending(arg) &&
            (highest == kNone || facts_[producerOf(arg)].height > facts_[highest].height)) {
          highest = producerOf(arg);
        }
      }
      if (highest != kNone) {
        stack.push_back(highest);
        continue;
      }
      if (facts_[stack.back()].pending) place(stack.back());
      stack.pop_back();
    }
  }

  bool freesOperand(ValueId id) const {
    const Node& node = graph_[id];
    const auto dies = [&](ValueId arg) {
      return isLocal(arg) &&
             facts_[arg].usesSeen + std::ranges::count(node.args, arg) == graph_[arg].uses;
    };
    return facts_[id].pending && node.kind == Node::Kind::Pure &&
           std::ranges::none_of(node.args, [&](ValueId arg) { return isPending(arg); }) &&
           std::ranges::any_of(node.args, dies);
  }

  /// Appends a node, and then every one that this lets free an operand.
  void place(ValueId first) {
    std::vector<ValueId> candidates;
    const auto consider = [&](ValueId value) {
      candidates.insert(candidates.end(), facts_[value].users.rbegin(), facts_[value].users.rend());
    };
    const auto append = [&](ValueId id) {
      const Node& node = graph_[id];
      placed_->push_back(id);
      facts_[id].pending = false;
      for (ValueId arg : node.args) {
        if (isLocal(arg) && ++facts_[arg].usesSeen + 1 == graph_[arg].uses) consider(arg);
      }
      consider(id);
      for (u32 i = 0; node.kind == Node::Kind::Effect && i < node.bits; ++i) consider(id + 1 + i);
    };
    append(first);
    while (!candidates.empty()) {
      const ValueId id = candidates.back();
      candidates.pop_back();
      if (freesOperand(id)) append(id);
    }
  }

  Graph& graph_;
  std::vector<Facts> facts_;
  BlockId block_ = 0;
  std::vector<ValueId>* placed_ = nullptr;
  u32 surveyed_ = 0;
};

}  // namespace

void orderByNeed(Graph& graph) {
  Orderer orderer(graph);
  for (BlockId id = 0; id < graph.blocks.size(); ++id) orderer.order(id);
}

}  // namespace margay::jit
