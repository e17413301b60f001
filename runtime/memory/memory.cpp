#include "runtime/memory/memory.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/status.h"
#include "runtime/host/protection.h"

namespace margay::runtime {
namespace {

constexpr u64 kQuarantineBytes = u64{256} << 20;

bool sharesChunk(u64 room) { return room <= Memory::kChunkBytes / 2; }

}  // namespace

Memory::Memory(AddressSpace& space, MemoryBudget& budget, u32 ordinal)
    : space_(space), budget_(budget), ordinal_(ordinal) {
  permissions_->set(ordinal, Permission::ReadWrite);
}

Allocation Memory::allocate(const Request& request) {
  require(request.size != 0);
  require(request.size <= Options::kMaxMemory && request.alignment <= kChunkBytes,
          Status::MemoryAllocation);
  DevicePtr base = 0;
  const machine::Region region = takeRoom(request, base);
  std::byte* host = region.host + (base - region.base);
  // Only chunks are ever used twice.
  if (request.internal && region.size == kChunkBytes) std::memset(host, 0, request.size);
  return space_.list({.base = base,
                      .size = request.size,
                      .kind = request.kind,
                      .internal = request.internal,
                      .flags = request.flags,
                      .host = host,
                      .owner = region.owner,
                      .home = this});
}

machine::Region Memory::takeRoom(const Request& request, DevicePtr& base) {
  const std::lock_guard lock(mutex_);
  RangeAllocator& room = chunksOf(request.kind, request.internal).room;
  const u64 size = roomFor(request.size);
  if (request.steady != 0 && request.kind == MemoryKind::Device && sharesChunk(size)) {
    base = alignUp(request.steady, std::max(request.alignment, kAlignment));
    if (takeSteadyRoom(base, size)) return space_.findRegion(base).value();
  }
  if (sharesChunk(size)) {
    base = room.take(size, std::max(request.alignment, kAlignment)).value_or(0);
    if (base != 0) return space_.findRegion(base).value();
  }
  machine::Region region = addRegionSomehow(request, alignUp(size, kChunkBytes));
  base = region.base;
  if (sharesChunk(size)) room.give(base + size, kChunkBytes - size);
  return region;
}

/// Little of such a chunk is ever used, so it has small pages and is not counted in the budget.
bool Memory::takeSteadyRoom(DevicePtr address, u64 size) {
  const DevicePtr start = address / kChunkBytes * kChunkBytes;
  if (!space_.isSteady(address) || address + size > start + kChunkBytes) return false;
  RangeAllocator& room = chunksOf(MemoryKind::Device, true).room;
  if (!space_.findRegion(start)) {
    const auto pages = std::make_shared<const Mapping>(kChunkBytes, Mapping::Use::Sparse);
    if (!space_.addRegion({start, kChunkBytes, pages->data(), true, pages}, permissions_))
      return false;
    room.give(start, kChunkBytes);
  }
  return room.takeAt(address, size);
}

machine::Region Memory::addRegionSomehow(const Request& request, u64 size) {
  try {
    return addRegion(request, size);
  } catch (const Error&) {
    if (quarantine_.empty()) throw;
  }
  shrinkQuarantine(0, 0);
  return addRegion(request, size);
}

machine::Region Memory::addRegion(const Request& request, u64 size) {
  std::shared_ptr<const Mapping>& spare = chunksOf(request.kind, request.internal).spare;
  return map(size == kChunkBytes && spare.use_count() == 1
                 ? std::move(spare)
                 : std::make_shared<const Mapping>(size, Mapping::Use::Data),
             request.kind, request.kind == MemoryKind::Device ? permissions_ : nullptr);
}

machine::Region Memory::map(std::shared_ptr<const Mapping> pages, MemoryKind kind,
                            std::shared_ptr<const Permissions> permissions) {
  const u64 size = pages->size();
  budget_.charge(ordinal_, kind, size, true);
  try {
    return space_.map(std::move(pages), kind, std::move(permissions));
  } catch (...) {
    refund(kind, size);
    throw;
  }
}

machine::Region Memory::unmap(DevicePtr base) {
  machine::Region region = space_.unmap(base);
  if (!space_.isSteady(base))
    refund(isDeviceAddress(base) ? MemoryKind::Device : MemoryKind::Pinned, region.size);
  return region;
}

void Memory::registerHost(void* host, u64 size, u32 flags, bool writable) {
  const auto base = reinterpret_cast<DevicePtr>(host);
  require(base != 0 && size != 0 && base + size > base && !isDeviceAddress(base) &&
          hostAllows(base, size, writable));
  const std::optional<Allocation> known = findAllocation(base);
  require(!known || known->kind == MemoryKind::Registered);
  // A page is mapped once, so all that is registered in it has the same protection.
  for (const DevicePtr end : {base, base + size - 1}) {
    const std::optional<machine::Region> page = findRegion(end);
    require(!page || page->writable == writable || findAllocation(end));
  }
  auto* bytes = static_cast<std::byte*>(host);
  require(space_.addRegion({base, size, bytes, writable}, nullptr),
          Status::HostMemoryAlreadyRegistered);
  space_.list({base, size, MemoryKind::Registered, false, writable, flags, bytes, nullptr, this});
}

bool Memory::release(DevicePtr base, Release how) {
  const std::optional<Allocation> allocation = space_.unlist(base, how);
  if (allocation) allocation->home->reclaim(*allocation);
  return allocation.has_value();
}

u64 Memory::ownRegionBytes(const Allocation& allocation) const {
  const u64 room = roomFor(allocation.size);
  if (allocation.kind != MemoryKind::Device || sharesChunk(room)) return 0;
  return alignUp(room, Memory::kChunkBytes);
}

void Memory::reclaim(const Allocation& allocation) {
  if (allocation.kind == MemoryKind::Registered) {
    space_.removeRegion(allocation.base);
    return;
  }
  const std::lock_guard lock(mutex_);
  if (!space_.isChecked() || allocation.internal) return giveRoom(allocation);
  const u64 room = roomFor(allocation.size);
  const auto* pages = static_cast<const Mapping*>(allocation.owner.get());
  if (!sharesChunk(room) && !pages->isShared()) pages->abandon();
  quarantine_.push_back(allocation);
  quarantinedBytes_ += room;
  quarantinedRegionBytes_ += ownRegionBytes(allocation);
  shrinkQuarantine(1, kQuarantineBytes);
}

void Memory::shrinkQuarantine(size_t count, u64 bytes) {
  for (; quarantine_.size() > count && quarantinedBytes_ > bytes; quarantine_.pop_front()) {
    const u64 room = roomFor(quarantine_.front().size);
    quarantinedBytes_ -= room;
    quarantinedRegionBytes_ -= ownRegionBytes(quarantine_.front());
    giveRoom(quarantine_.front());
  }
}

void Memory::giveRoom(const Allocation& allocation) {
  Chunks& chunks = chunksOf(allocation.kind, allocation.internal);
  const DevicePtr start = allocation.base / kChunkBytes * kChunkBytes;
  if (const u64 room = roomFor(allocation.size); sharesChunk(room)) {
    chunks.room.give(allocation.base, room);
    if (!chunks.room.takeWhole(start, kChunkBytes)) return;
  }
  auto pages = std::static_pointer_cast<const Mapping>(unmap(start).owner);
  if (pages->size() == kChunkBytes && !pages->isShared()) chunks.spare = std::move(pages);
}

void Memory::releaseAll() {
  for (const Allocation& allocation : space_.allocationsOf(*this)) {
    if (allocation.origin == Origin::Memory && !allocation.internal)
      release(allocation.base, Release::WithContext);
  }
}

InternalMemory::InternalMemory(Memory& memory, u64 size, MemoryKind kind, u64 alignment,
                               DevicePtr steady)
    : memory_(memory),
      size_(size),
      allocation_(memory.allocate({.size = std::max<u64>(size, 1),
                                   .kind = kind,
                                   .alignment = alignment,
                                   .internal = true,
                                   .steady = steady})) {}

}  // namespace margay::runtime
