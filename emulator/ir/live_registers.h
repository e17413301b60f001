// Which registers may be read before they are next written.
#pragma once

#include "emulator/ir/program.h"
#include "emulator/ir/shared_sets.h"

namespace margay::ir {

/// Knows the registers that are live on entry to each block. None is in an unreachable one.
class LiveRegisters {
 public:
  /// Every Return reads `returned`.
  explicit LiveRegisters(const Body& body, std::span<const Operand> returned = {});

  bool contains(BlockId block, RegId reg) const { return sets_.contains(live_[block], reg); }
  /// Whether any is live whose number is at least `first` and below `end`.
  bool anyIn(BlockId block, RegId first, u64 end) const {
    return sets_.first(live_[block], first) < end;
  }
  /// In ascending order. To ask this of every block would take quadratic time.
  std::vector<RegId> at(BlockId block) const { return sets_.members(live_[block]); }
  /// Whether it is live on entry to some block.
  bool crossesBlocks(RegId reg) const { return crosses_[reg]; }

  /// For each register, the first block in `order` that it is live on entry to, as an index into
  /// that; or kNone.
  std::vector<u32> firstLive(std::span<const BlockId> order);

 private:
  SharedSets sets_;
  std::vector<SharedSets::Set> live_;
  std::vector<bool> crosses_;
};

/// For each block, the blocks that lead to it, in ascending order.
std::vector<std::vector<BlockId>> predecessors(const Body& body);

}  // namespace margay::ir
