// Finds the 64-bit value that two words are the halves of. Machine code keeps an address in a pair
// of registers, and only as one value does it have a shape.
#pragma once

#include <map>
#include <unordered_map>

#include "jit/analysis/word_sum.h"

namespace margay::jit {

class Folder;

/// The value whose low or high word `id` plainly is; else kNone.
ValueId wholeOfLowWord(const Graph& graph, ValueId id);
ValueId wholeOfHighWord(const Graph& graph, ValueId id);

/// The high word names a candidate, and the low word has to be provably the same modulo 2^32.
class WordJoiner {
 public:
  WordJoiner(const Graph& graph, Folder& folder) : graph_(graph), folder_(folder) {}

  /// A value that is simpler than their Pack and can be used in `block`; else kNone.
  ValueId join(ValueId low, ValueId high, BlockId block);
  WordSum newSum() const { return {graph_, lowWords_}; }

 private:
  ValueId joinSum(ValueId low, ValueId high, BlockId block);
  /// `whole + (word << 32)`.
  ValueId addToHighWord(ValueId whole, ValueId word, u32 depth = 0);
  ValueId addToFactor(ValueId product, ValueId word);
  ValueId joinSelects(ValueId low, ValueId high);
  ValueId joinShift(ValueId low, ValueId high);
  /// Returns `whole` if `low` is its low word.
  ValueId confirm(ValueId whole, ValueId low);

  const Graph& graph_;
  Folder& folder_;
  std::unordered_map<ValueId, ValueId> lowWords_;  ///< What `confirm` has proved.
  std::map<std::pair<ValueId, ValueId>, ValueId> joined_;
  u32 depth_ = 0, sums_ = 0;  ///< Of all the joins under way, and of those through sums.
};

}  // namespace margay::jit
