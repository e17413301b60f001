// A binary trie in which each branch tests the highest bit that its keys differ in. Nodes never
// change, and a merge returns an operand's own nodes wherever the other adds nothing.
#include "tools/check/agent/happens_before/vector_clock.h"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>

#include "runtime/host/spin_lock.h"

namespace margay::tools::check {

/// Lower trees are merged sooner than looked up.
constexpr u32 kLeastRemembered = 3;

struct VectorClock::Node {
  u64 key = 0;  ///< In a branch, any key below it.
  u64 bit = 0;  ///< 0 in a leaf.
  u32 time = 0;
  u32 height = 0;  ///< The steps down to its farthest leaf.
  std::array<Tree, 2> sides;

  static Tree branch(u64 key, u64 bit, std::array<Tree, 2> sides) {
    const u32 height = std::max(sides[0]->height, sides[1]->height) + 1;
    return std::make_shared<const Node>(Node{key, bit, 0, height, std::move(sides)});
  }

  size_t sideOf(u64 other) const { return (other & bit) != 0 ? 1 : 0; }
};

u32 VectorClock::at(u64 key) const {
  const Node* node = root_.get();
  if (node == nullptr) return 0;
  while (node->bit != 0) node = node->sides[node->sideOf(key)].get();
  return node->key == key ? node->time : 0;
}

void VectorClock::raise(u64 key, u32 time) {
  if (at(key) < time) root_ = merge(root_, std::make_shared<const Node>(Node{key, 0, time}));
}

VectorClock::Tree VectorClock::merge(const Tree& a, const Tree& b) {
  if (!a || a == b) return b;
  if (a->bit < b->bit) return merge(b, a);
  const u64 split = std::bit_floor(a->key ^ b->key);
  if (split > a->bit) {
    const bool aFirst = (a->key & split) == 0;
    return Node::branch(a->key, split, {aFirst ? a : b, aFirst ? b : a});
  }
  // Of two equal trees, all merges choose the same, so that copies come to share more.
  if (a->bit == 0) return a->time == b->time ? std::min(a, b) : a->time > b->time ? a : b;
  return a->bit == b->bit && b->height >= kLeastRemembered ? mergeSidesOnce(a, b)
                                                           : mergeSides(a, b);
}

// After a grid barrier, every block merges nearly the same two clocks, which differ everywhere.
VectorClock::Tree VectorClock::mergeSidesOnce(const Tree& a, const Tree& b) {
  struct Entry {
    runtime::SpinLock lock;
    std::weak_ptr<const Node> low, high, merged;
  };
  constexpr u32 kBits = 14;
  static auto& entries = *new std::array<Entry, size_t{1} << kBits>;
  const auto [low, high] = std::minmax(a, b);
  const u64 pair = std::bit_cast<u64>(low.get()) * 31 + std::bit_cast<u64>(high.get());
  Entry& entry = entries[pair * 0x9e3779b97f4a7c15 >> (64 - kBits)];
  const auto is = [](const auto& x, const Tree& y) {
    return !x.owner_before(y) && !y.owner_before(x);
  };
  std::unique_lock lock(entry.lock);
  Tree merged = is(entry.low, low) && is(entry.high, high) ? entry.merged.lock() : nullptr;
  if (merged) return merged;
  lock.unlock();
  merged = mergeSides(a, b);
  lock.lock();
  entry.low = low;
  entry.high = high;
  entry.merged = merged;
  return merged;
}

VectorClock::Tree VectorClock::mergeSides(const Tree& a, const Tree& b) {
  const bool level = a->bit == b->bit;
  std::array<Tree, 2> sides;
  for (size_t side = 0; side < 2; ++side) {
    sides[side] = level                       ? merge(a->sides[side], b->sides[side])
                  : side == a->sideOf(b->key) ? merge(a->sides[side], b)
                                              : a->sides[side];
  }
  const bool likeA = sides == a->sides, likeB = level && sides == b->sides;
  if (likeA || likeB) return likeA && likeB ? std::min(a, b) : likeA ? a : b;
  return Node::branch(a->key, a->bit, std::move(sides));
}

}  // namespace margay::tools::check
