// Proves two words equal by expanding their difference.
#pragma once

#include <map>
#include <unordered_map>

#include "jit/ssa/graph.h"

namespace margay::jit {

/// A sum of multiples of values, modulo 2^32.
class WordSum {
 public:
  /// `lowWords` has words that are already known to be the low halves of 64-bit values.
  WordSum(const Graph& graph, const std::unordered_map<ValueId, ValueId>& lowWords)
      : graph_(graph), lowWords_(lowWords) {}

  void add(ValueId id, u32 factor);
  bool isZero();

 private:
  bool expand(ValueId id, u32 factor);

  const Graph& graph_;
  const std::unordered_map<ValueId, ValueId>& lowWords_;
  std::map<ValueId, u32> terms_;
  u32 constant_ = 0;
};

}  // namespace margay::jit
