// Sets of numbers that share whatever they have in common.
#pragma once

#include <span>
#include <vector>

#include "emulator/base/scalars.h"

namespace margay::ir {

/// An analysis keeps a set for each block, and neighbours' sets differ little. Here each is an
/// immutable binary trie with words of bits for leaves, and a result reuses the subtrees of its
/// operands. So time and memory go with what changes, and not with the sizes of the sets.
class SharedSets {
 public:
  enum class Set : u32 { Empty };
  static constexpr u32 kNoMember = ~u32{0};

  /// For numbers below `limit`.
  explicit SharedSets(size_t limit);

  /// The members must ascend.
  Set of(std::span<const u32> members) { return build(members, height_); }
  Set of(u32 member) { return of({&member, 1}); }
  /// Each of these returns `a` itself if, and only if, the result has the same members.
  Set unite(Set a, Set b) { return combine(Operation::Unite, a, b, height_); }
  Set subtract(Set a, Set b) { return combine(Operation::Subtract, a, b, height_); }

  bool contains(Set set, u32 number) const;
  /// The least member that is at least `from`, or kNoMember.
  u32 first(Set set, u32 from = 0) const { return firstIn(set, height_, 0, from); }
  /// In ascending order.
  std::vector<u32> members(Set set) const;

 private:
  enum class Operation : u8 { Unite, Subtract };

  struct Remembered {
    Set a = Set::Empty, b = Set::Empty, result = Set::Empty;
    Operation operation = Operation::Unite;
  };

  /// A node is one word: the bits of a leaf, which is at level 0, or else two handles.
  u64 wordOf(Set node) const { return words_[static_cast<u32>(node)]; }
  Set half(Set node, u32 which) const { return Set{static_cast<u32>(wordOf(node) >> 32 * which)}; }
  Set add(u64 word);

  Set build(std::span<const u32> members, u32 level);
  Set combine(Operation operation, Set a, Set b, u32 level);
  u32 firstIn(Set node, u32 level, u64 start, u32 from) const;

  u32 height_ = 0;
  std::vector<u64> words_{0};
  std::vector<Remembered> remembered_;  ///< A cache of recent results.
};

}  // namespace margay::ir
