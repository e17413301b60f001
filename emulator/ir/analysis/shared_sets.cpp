#include "emulator/ir/analysis/shared_sets.h"

#include <algorithm>
#include <bit>

namespace margay::ir {
namespace {

using Set = SharedSets::Set;

constexpr u64 kLeafBits = 64;
/// The cache holds the nodes of several full sets.
constexpr size_t kResultsPerLeaf = 16;

/// How many numbers a node at this level covers.
constexpr u64 widthOf(u32 level) { return kLeafBits << level; }

u64 wordFor(Set low, Set high) { return u64{static_cast<u32>(high)} << 32 | static_cast<u32>(low); }

/// An index below `size`, which is a power of two.
size_t hashOf(u64 word, size_t size) {
  return word * 0x9e3779b97f4a7c15 >> (64 - std::countr_zero(size));
}

}  // namespace

SharedSets::SharedSets(size_t limit) {
  while (widthOf(height_) < limit) ++height_;
  remembered_.resize(kResultsPerLeaf << height_);
}

Set SharedSets::add(u64 word) {
  if (word == 0) return Set::Empty;
  words_.push_back(word);
  return Set{static_cast<u32>(words_.size() - 1)};
}

Set SharedSets::build(std::span<const u32> members, u32 level) {
  if (members.empty()) return Set::Empty;
  if (level == 0) {
    u64 bits = 0;
    for (const u32 member : members) bits |= u64{1} << member % kLeafBits;
    return add(bits);
  }
  const auto isLow = [&](u32 member) { return (member & widthOf(level - 1)) == 0; };
  const auto middle = std::ranges::partition_point(members, isLow);
  const Set low = build({members.begin(), middle}, level - 1);
  return add(wordFor(low, build({middle, members.end()}, level - 1)));
}

Set SharedSets::combine(Operation operation, Set a, Set b, u32 level) {
  const bool unites = operation == Operation::Unite;
  if (b == Set::Empty) return a;
  if (a == Set::Empty || a == b) return unites ? b : Set::Empty;
  const auto nodeFor = [&](u64 word) {
    return word == wordOf(a) ? a : word == wordOf(b) ? b : add(word);
  };
  if (level == 0) return nodeFor(unites ? wordOf(a) | wordOf(b) : wordOf(a) & ~wordOf(b));

  Remembered& entry = remembered_[hashOf(wordFor(a, b), remembered_.size())];
  if (entry.a == a && entry.b == b && entry.operation == operation) return entry.result;
  const Set low = combine(operation, half(a, 0), half(b, 0), level - 1),
            high = combine(operation, half(a, 1), half(b, 1), level - 1);
  entry = {a, b, nodeFor(wordFor(low, high)), operation};
  return entry.result;
}

bool SharedSets::contains(Set set, u32 number) const {
  if (number >= widthOf(height_)) return false;
  for (u32 level = height_; level-- > 0;) set = half(set, (number & widthOf(level)) != 0 ? 1 : 0);
  return (wordOf(set) >> number % kLeafBits & 1) != 0;
}

u32 SharedSets::firstIn(Set node, u32 level, u64 start, u32 from) const {
  if (node == Set::Empty || start + widthOf(level) <= from) return kNoMember;
  if (level == 0) {
    const u64 bits = wordOf(node) & ~lowBits(from > start ? from % kLeafBits : 0);
    return bits == 0 ? kNoMember
                     : static_cast<u32>(start) + static_cast<u32>(std::countr_zero(bits));
  }
  const u32 low = firstIn(half(node, 0), level - 1, start, from);
  return low != kNoMember ? low
                          : firstIn(half(node, 1), level - 1, start + widthOf(level - 1), from);
}

std::vector<u32> SharedSets::members(Set set) const {
  std::vector<u32> all;
  for (u32 member = first(set); member != kNoMember; member = first(set, member + 1))
    all.push_back(member);
  return all;
}

}  // namespace margay::ir
