#include "runtime/services/heap.h"

#include <algorithm>

#include "runtime/base/status.h"

namespace margay::runtime {
namespace {
constexpr u64 kBlockAlignment = 16;
/// An H100 has no block for all but this much of its heap.
constexpr u64 kBookkeepingBytes = 512 << 10;
/// For a plugin that checks memory, blocks have margins, and the heap has this many times the
/// addresses.
constexpr u64 kCheckedSpread = 5;

u64 costOf(u64 size) { return alignUp(std::max<u64>(size, 1), kBlockAlignment); }

u64 roomFor(u64 size, bool checked) {
  constexpr u64 kMostMargin = 4096;
  const u64 cost = costOf(size);
  return cost + (checked ? std::min(cost * 3, kMostMargin) : 0);
}

}  // namespace

void Heap::setCapacity(u64 bytes) {
  const std::lock_guard lock(mutex_);
  require(!fixed_ && !storage_);
  require(bytes <= memory_.freeBytes(), Status::MemoryAllocation);
  capacity_ = bytes;
}

bool Heap::contains(DevicePtr address) const {
  if (!fixed_.load(std::memory_order_relaxed)) return false;
  const std::lock_guard lock(mutex_);
  return storage_ && address - storage_->address() < storage_->bytes().size();
}

DevicePtr Heap::allocate(u64 size) {
  const std::lock_guard lock(mutex_);
  fixCapacity();
  if (size >= capacity_ - kBookkeepingBytes || costOf(size) > capacity_ - used_) return 0;
  const bool checked = memory_.space().isChecked();
  if (!storage_) {
    const u64 bytes =
        checked ? std::max(capacity_, std::min(capacity_ * kCheckedSpread, memory_.freeBytes() / 2))
                : capacity_;
    try {
      storage_.emplace(memory_, bytes);
    } catch (const Error&) {
      return 0;
    }
    room_.give(storage_->address(), bytes);
    // Only its blocks are the program's to use.
    if (Plugin* plugin = memory_.plugin())
      plugin->released(describe(storage_->address(), bytes), Release::Now);
  }
  const u64 room = roomFor(size, checked);
  const DevicePtr address =
      (checked ? room_.takeNext(room, cursor_) : room_.take(room)).value_or(0);
  if (address == 0) return 0;
  blocks_.emplace(address, size);
  used_ += costOf(size);
  if (Plugin* plugin = memory_.plugin()) plugin->allocated(describe(address, size));
  return address;
}

Allocation Heap::describe(DevicePtr address, u64 size) const {
  return {.base = address,
          .size = size,
          .host = storage_->bytes().data() + (address - storage_->address()),
          .home = &memory_,
          .origin = Origin::Heap};
}

bool Heap::release(DevicePtr address) {
  const std::lock_guard lock(mutex_);
  const auto block = blocks_.extract(address);
  if (block.empty()) {
    if (Plugin* plugin = memory_.plugin()) plugin->refused(Misuse::Free, address, 0);
    return false;
  }
  if (Plugin* plugin = memory_.plugin())
    plugin->released(describe(address, block.mapped()), Release::Now);
  room_.give(address, roomFor(block.mapped(), memory_.space().isChecked()));
  used_ -= costOf(block.mapped());
  return true;
}

void Heap::reset() {
  const std::lock_guard lock(mutex_);
  for (const auto& [address, size] : blocks_) {
    if (Plugin* plugin = memory_.plugin())
      plugin->released(describe(address, size), Release::WithContext);
  }
  capacity_ = kDefaultBytes;
  fixed_ = false;
  used_ = 0;
  storage_.reset();
  room_ = {};
  blocks_.clear();
}

}  // namespace margay::runtime
