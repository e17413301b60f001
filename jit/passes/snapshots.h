// The value of every register, at many places in a kernel.
#pragma once

#include <array>

#include "emulator/ir/analysis/live_registers.h"
#include "jit/ssa/graph.h"

namespace margay::jit {

/// Each snapshot is a trie that shares all but its changes with the one that it was made from. So
/// neither keeping one nor comparing two costs anything for the registers that were left alone.
class Snapshots {
 public:
  using Snapshot = u32;
  static constexpr Snapshot kBlank = 0;

  explicit Snapshots(size_t registers);

  ValueId get(Snapshot snapshot, ir::RegId reg) const;
  /// Makes `snapshot` a changed one. Those from before the last `freeze` stay as they are.
  void set(Snapshot& snapshot, ir::RegId reg, ValueId value);
  void freeze() { frozen_ = nodes_.size(); }

  /// Appends the registers in which two snapshots differ, of those that are live at a block.
  void findDifferences(Snapshot a, Snapshot b, const ir::LiveRegisters& live, BlockId block,
                       std::vector<ir::RegId>& found);
  /// How much work all those searches have been.
  u64 steps() const { return steps_; }

 private:
  static constexpr u32 kDigitBits = 3, kChildren = 1 << kDigitBits;

  u32 thawed(u32 node);

  u32 topShift_ = 0;  ///< Of the digit that a root tells apart.
  /// Each holds the numbers of other nodes, or for the last digit, values.
  std::vector<std::array<u32, kChildren>> nodes_{1};
  size_t frozen_ = 1;
  u64 steps_ = 0;
};

}  // namespace margay::jit
