// Finds the phis and loads of single words that are better made 64 bits wide.
#pragma once

#include <map>
#include <set>

#include "jit/ssa/graph.h"

namespace margay::jit {

/// Any choice gives the same results, so one made from a first graph can guide a second.
struct WordPairs {
  bool empty() const { return highOf.empty() && loads.empty(); }

  /// By block and register: the register that shares a phi with it there, as the high word.
  std::map<std::pair<BlockId, ir::RegId>, ir::RegId> highOf;
  /// By block and register: those that are such a high word.
  std::set<std::pair<BlockId, ir::RegId>> highs;
  std::set<std::pair<BlockId, ir::OriginId>> loads;
};

/// Follows each Pack of a pruned graph back to where its words come from, and likewise the words
/// that are stored side by side, if some 64-bit value was split to make them.
WordPairs findWordPairs(const Graph& graph);

/// Whether a load or a store moves an even number of whole words that are adjacent in the host's
/// memory.
bool movesWordPairs(const ir::Mods& mods, size_t count);

}  // namespace margay::jit
