// A binary trie in which each branch tests the highest bit that its keys differ in. Nodes never
// change, and a merge returns an operand's own nodes wherever the other adds nothing.
#include "tools/check/agent/clock.h"

#include <array>
#include <bit>

namespace margay::tools::check {

struct Clock::Node {
  u64 key = 0;  ///< In a branch, any key below it.
  u64 bit = 0;  ///< 0 in a leaf.
  u32 time = 0;
  std::array<Tree, 2> sides;

  size_t sideOf(u64 other) const { return (other & bit) != 0 ? 1 : 0; }
};

u32 Clock::at(u64 key) const {
  const Node* node = root_.get();
  if (node == nullptr) return 0;
  while (node->bit != 0) node = node->sides[node->sideOf(key)].get();
  return node->key == key ? node->time : 0;
}

void Clock::raise(u64 key, u32 time) {
  if (at(key) < time) root_ = merge(root_, std::make_shared<const Node>(Node{key, 0, time}));
}

Clock::Tree Clock::merge(const Tree& a, const Tree& b) {
  if (!a || a == b) return b;
  if (a->bit < b->bit) return merge(b, a);
  const u64 split = std::bit_floor(a->key ^ b->key);
  if (split > a->bit) {
    const bool aFirst = (a->key & split) == 0;
    return std::make_shared<const Node>(Node{a->key, split, 0, {aFirst ? a : b, aFirst ? b : a}});
  }
  // Of two equal trees, all merges choose the same, so that copies come to share more.
  const Tree& either = std::min(a, b);
  if (a->bit == 0) return a->time == b->time ? either : a->time > b->time ? a : b;
  const bool level = a->bit == b->bit;
  std::array<Tree, 2> sides;
  for (size_t side = 0; side < 2; ++side) {
    sides[side] = level                       ? merge(a->sides[side], b->sides[side])
                  : side == a->sideOf(b->key) ? merge(a->sides[side], b)
                                              : a->sides[side];
  }
  const bool likeA = sides == a->sides, likeB = level && sides == b->sides;
  if (likeA || likeB) return likeA && likeB ? either : likeA ? a : b;
  return std::make_shared<const Node>(Node{a->key, a->bit, 0, std::move(sides)});
}

}  // namespace margay::tools::check
