#include "jit/passes/word_pairs.h"

#include "jit/passes/word_joiner.h"

namespace margay::jit {
namespace {

using ir::Op;
using Pair = std::pair<ValueId, ValueId>;

class PairFinder {
 public:
  explicit PairFinder(const Graph& graph) : graph_(graph) {}

  WordPairs run() {
    std::vector<Pair> packed, stored;
    for (const Node& node : graph_.nodes) {
      if (node.uses == 0) continue;
      if (node.is(Op::Pack)) packed.emplace_back(node.args[0], node.args[1]);
      if (node.kind != Node::Kind::Effect || node.op != Op::Store) continue;
      for (size_t i = 2; movesWordPairs(node.mods, node.args.size() - 2) && i < node.args.size();
           i += 2)
        stored.emplace_back(node.args[i], node.args[i + 1]);
    }
    std::ranges::for_each(origins(std::move(packed)), [&](Pair pair) { choose(pair); });
    for (const Pair& words : stored) {
      const std::vector<Pair> pairs = origins({words});
      const auto wasSplit = [&](Pair pair) {
        return wholeOfHighWord(graph_, pair.second) != kNone;
      };
      if (std::ranges::any_of(pairs, wasSplit))
        std::ranges::for_each(pairs, [&](Pair pair) { choose(pair); });
    }
    return std::move(chosen_);
  }

 private:
  bool arePhis(const Node& low, const Node& high) const {
    return low.kind == Node::Kind::Phi && high.kind == Node::Kind::Phi && low.block == high.block &&
           low.bits != high.bits;
  }

  bool isInvariant(ValueId phi) const {
    const std::vector<ValueId>& args = graph_[phi].args;
    return std::ranges::all_of(args, [&](ValueId arg) { return arg == phi || arg == args[0]; });
  }

  /// The pairs given, and those that reach them through phis and selects that were not yet
  /// followed.
  std::vector<Pair> origins(std::vector<Pair> pairs) {
    for (size_t i = 0; i < pairs.size(); ++i) {
      const Node &low = graph_[pairs[i].first], &high = graph_[pairs[i].second];
      const bool selects = low.is(Op::Select) && high.is(Op::Select) && low.args[0] == high.args[0];
      if ((!selects && !arePhis(low, high)) || !followed_.insert(pairs[i]).second) continue;
      for (size_t arg = selects ? 1 : 0; arg < low.args.size(); ++arg)
        pairs.emplace_back(low.args[arg], high.args[arg]);
    }
    return pairs;
  }

  void choose(Pair pair) {
    const Node &low = graph_[pair.first], &high = graph_[pair.second];
    if (arePhis(low, high)) {
      // A word that never changes, such as the zero of an addend, is part of nothing.
      if (isInvariant(pair.first)) return;
      const std::pair<BlockId, ir::RegId> first{low.block, low.bits}, second{low.block, high.bits};
      const auto taken = [&](const auto& key) {
        return chosen_.highOf.contains(key) || chosen_.highs.contains(key);
      };
      if (taken(first) || taken(second)) return;
      chosen_.highOf[first] = second.second;
      chosen_.highs.insert(second);
    } else if (low.kind == Node::Kind::Result && low.op == Op::Load && high.args == low.args &&
               pair.second == pair.first + 1 && (pair.first - low.args[0]) % 2 == 1) {
      chosen_.loads.emplace(low.block, graph_.arg(low, 0).origin);
    }
  }

  const Graph& graph_;
  std::set<Pair> followed_;
  WordPairs chosen_;
};

}  // namespace

WordPairs findWordPairs(const Graph& graph) { return PairFinder(graph).run(); }

bool movesWordPairs(const ir::Mods& mods, size_t count) {
  return mods.type == ir::Type::U32 && count % 2 == 0 && mods.space != ir::Space::Local;
}

}  // namespace margay::jit
