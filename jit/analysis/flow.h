// Where a warp's lanes may be waiting while each block runs.
#pragma once

#include "emulator/ir/analysis/shared_sets.h"
#include "jit/ssa/graph.h"

namespace margay::jit {

/// Blocks run in order, each under a mask. Lanes bound for a block that is not the earliest with
/// lanes wait in that block's slot until it comes up. If no branch diverges nothing ever waits, and
/// the code is the graph's own jumps.
class Flow {
 public:
  explicit Flow(const Graph& graph);

  /// Adds what follows from a block's ending. Returns the blocks that learned something, of
  /// which the same must then be asked again.
  std::span<const BlockId> propagate(BlockId block, bool divergent);

  /// Whether nothing is left to do from this block on. Lanes bound for it exit at once.
  bool onlyExits(BlockId block) const { return blocks_[block].onlyExits; }
  bool gathers(BlockId block) const { return blocks_[block].gathers; }
  bool mayBeEmpty(BlockId block) const { return blocks_[block].mayBeEmpty; }
  /// Whether lanes may be waiting for `target` while `block` runs. Then the edge between the two
  /// must blend into the target's phis, which therefore vary.
  bool waitsDuring(BlockId target, BlockId block) const {
    return sets_.contains(blocks_[block].waiting, target);
  }
  /// The earliest block that lanes may be waiting for while `block` runs, or kNone.
  BlockId firstWaiting(BlockId block) const { return sets_.first(blocks_[block].waiting); }

 private:
  struct Facts {
    ir::SharedSets::Set waiting = ir::SharedSets::Set::Empty;
    bool onlyExits = false, gathers = false, mayBeEmpty = false;
  };

  void flowOn(BlockId block, std::span<const BlockId> targets);

  const Graph& graph_;
  ir::SharedSets sets_;
  std::vector<Facts> blocks_;
  std::vector<BlockId> learners_;
};

}  // namespace margay::jit
