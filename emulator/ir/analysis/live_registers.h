// Which registers may be read before they are next written.
#pragma once

#include <algorithm>

#include "emulator/ir/analysis/shared_sets.h"
#include "emulator/ir/program.h"

namespace margay::ir {

/// Knows the registers that are live on entry to each block. None is in an unreachable one.
class LiveRegisters {
 public:
  /// Every Return reads `returned`.
  explicit LiveRegisters(const Body& body, std::span<const Operand> returned = {});

  bool contains(BlockId block, RegId reg) const {
    return crossesBlocks(reg) && sets_.contains(live_[block], ranks_[reg]);
  }
  /// Whether any is live whose number is at least `first` and below `end`.
  bool anyIn(BlockId block, RegId first, size_t end) const {
    return sets_.first(live_[block], ranks_[first]) < ranks_[std::min(end, ranks_.size() - 1)];
  }
  /// In ascending order. To ask this of every block would take quadratic time.
  std::vector<RegId> at(BlockId block) const { return registersIn(live_[block]); }
  /// Whether some block reads it before writing it.
  bool crossesBlocks(RegId reg) const { return ranks_[reg] != ranks_[reg + 1]; }

  /// For each register, the first block in `order` that it is live on entry to, as an index into
  /// that; or kNone.
  std::vector<u32> firstLive(std::span<const BlockId> order);

 private:
  std::vector<RegId> registersIn(SharedSets::Set set) const;

  /// Few registers cross blocks, so the sets hold their ranks among those.
  std::vector<RegId> crossing_;
  std::vector<u32> ranks_;  ///< By register, and one more: how many before it cross blocks.
  SharedSets sets_{0};
  std::vector<SharedSets::Set> live_;
};

/// For each block, the blocks that lead to it, in ascending order.
std::vector<std::vector<BlockId>> predecessors(const Body& body);

}  // namespace margay::ir
