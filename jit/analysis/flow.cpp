#include "jit/analysis/flow.h"

namespace margay::jit {

static_assert(ir::SharedSets::kNoMember == kNone);

Flow::Flow(const Graph& graph)
    : graph_(graph), sets_(graph.blocks.size()), blocks_(graph.blocks.size()) {
  for (auto id = static_cast<BlockId>(blocks_.size()); id-- > 1;) {
    const GraphBlock& block = graph.blocks[id];
    const bool jumpsToExit =
        block.end.kind == ir::Terminator::Kind::Jump && onlyExits(block.end.targets[0]);
    blocks_[id].onlyExits = block.nodes.empty() && !graph.isHeader(id) &&
                            (block.end.kind == ir::Terminator::Kind::Exit || jumpsToExit);
  }
}

std::span<const BlockId> Flow::propagate(BlockId block, bool divergent) {
  learners_.clear();
  if (onlyExits(block)) return {};
  const std::span<const BlockId> targets = graph_.blocks[block].successors();
  if (mayBeEmpty(block)) flowOn(block, {});
  if (divergent || targets.size() < 2) {
    flowOn(block, targets);
  } else {
    flowOn(block, targets.first(1));
    flowOn(block, targets.last(1));
  }
  return learners_;
}

/// The active lanes divide among `targets`, and the earliest block with lanes runs next.
void Flow::flowOn(BlockId block, std::span<const BlockId> targets) {
  ir::SharedSets::Set rest = blocks_[block].waiting;
  BlockId next = firstWaiting(block);
  for (BlockId target : targets) next = onlyExits(target) ? next : std::min(next, target);
  if (next == kNone) return;
  if (waitsDuring(next, block)) rest = sets_.subtract(rest, sets_.of(next));
  for (BlockId target : targets) {
    if (target == next || onlyExits(target)) continue;
    blocks_[target].gathers = true;
    if (!sets_.contains(rest, target)) rest = sets_.unite(rest, sets_.of(target));
  }
  Facts& facts = blocks_[next];
  const Facts old = facts;
  facts.mayBeEmpty |= targets.size() != 1 || targets[0] != next;
  facts.waiting = sets_.unite(facts.waiting, rest);
  if (facts.waiting != old.waiting || facts.mayBeEmpty != old.mayBeEmpty) learners_.push_back(next);
}

}  // namespace margay::jit
