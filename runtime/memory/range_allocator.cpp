#include "runtime/memory/range_allocator.h"

namespace margay::runtime {

void RangeAllocator::give(u64 base, u64 size) {
  if (const auto after = sizeAt_.find(base + size); after != sizeAt_.end()) {
    size += after->second;
    erase(after->first, after->second);
  }
  if (auto before = sizeAt_.lower_bound(base); before != sizeAt_.begin()) {
    --before;
    if (before->first + before->second == base) {
      base = before->first;
      size += before->second;
      erase(before->first, before->second);
    }
  }
  insert(base, size);
}

std::optional<u64> RangeAllocator::take(u64 size, u64 alignment) {
  auto fit = bySize_.lower_bound({size, 0});
  if (fit != bySize_.end() && fit->second % alignment != 0) {
    fit = bySize_.lower_bound({size + alignment - 1, 0});
  }
  if (fit == bySize_.end()) return std::nullopt;
  const auto [room, base] = *fit;
  const u64 start = alignUp(base, alignment);
  erase(base, room);
  insert(base, start - base);
  insert(start + size, base + room - start - size);
  return start;
}

std::optional<u64> RangeAllocator::takeNext(u64 size, u64& cursor) {
  constexpr u32 kMostTries = 64;
  auto range = sizeAt_.upper_bound(cursor);
  if (range != sizeAt_.begin()) --range;
  for (u32 tries = 0; range != sizeAt_.end() && tries < kMostTries; ++range, ++tries) {
    const auto [base, room] = *range;
    const u64 start = std::max(base, cursor);
    if (start + size > base + room) continue;
    erase(base, room);
    insert(base, start - base);
    insert(start + size, base + room - start - size);
    cursor = start + size;
    return start;
  }
  const std::optional<u64> best = take(size);
  if (best) cursor = *best + size;
  return best;
}

bool RangeAllocator::takeAt(u64 base, u64 size) {
  auto range = sizeAt_.upper_bound(base);
  if (range == sizeAt_.begin()) return false;
  const auto [start, room] = *--range;
  if (base + size > start + room) return false;
  erase(start, room);
  insert(start, base - start);
  insert(base + size, start + room - base - size);
  return true;
}

bool RangeAllocator::takeWhole(u64 base, u64 size) {
  if (!bySize_.contains({size, base})) return false;
  erase(base, size);
  return true;
}

void RangeAllocator::giveAllTo(RangeAllocator& other) {
  for (const auto& [base, size] : sizeAt_) other.give(base, size);
  *this = {};
}

void RangeAllocator::insert(u64 base, u64 size) {
  if (size == 0) return;
  sizeAt_.emplace(base, size);
  bySize_.emplace(size, base);
}

void RangeAllocator::erase(u64 base, u64 size) {
  sizeAt_.erase(base);
  bySize_.erase({size, base});
}

}  // namespace margay::runtime
