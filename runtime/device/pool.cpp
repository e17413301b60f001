#include "runtime/device/pool.h"

#include "runtime/device/system.h"

namespace margay::runtime {
namespace {

size_t switchIndex(PoolAttribute attribute) {
  require(attribute >= PoolAttribute::ReuseFollowEventDependencies &&
          attribute < PoolAttribute::ReleaseThreshold);
  return static_cast<size_t>(attribute) - 1;
}

}  // namespace

MemoryPool::MemoryPool(Device& home, const Properties& properties)
    : home_(home), properties_(properties) {
  if (properties.kind == MemoryKind::Device)
    permissions_->set(home.ordinal(), Permission::ReadWrite);
}

MemoryPool::~MemoryPool() { trimTo(0); }

DevicePtr MemoryPool::allocate(const DeviceStream& stream, u64 size) {
  require(properties_.sharing != Sharing::Imported);
  require(size <= Options::kMaxMemory, Status::MemoryAllocation);
  const std::lock_guard lock(mutex_);
  const DevicePtr base = take(stream, roomFor(size));
  const machine::Region& slab = std::prev(slabs_.upper_bound(base))->second;
  used_.add(size);
  self_ = shared_from_this();
  home_.memory().space().list({.base = base,
                               .size = size,
                               .kind = properties_.kind,
                               .host = slab.host + (base - slab.base),
                               .owner = slab.owner,
                               .home = &home_.memory(),
                               .origin = Origin::Pool,
                               .maker = self_});
  return base;
}

/// A pool with a limit has no room to spare.
u64 MemoryPool::roomFor(u64 size) const {
  return alignUp(size + (properties_.maxBytes == 0 ? home_.memory().space().marginAfter(size) : 0),
                 Memory::kAlignment);
}

DevicePtr MemoryPool::take(const DeviceStream& stream, u64 size) {
  const bool checked = home_.memory().space().isChecked();
  if (const auto base = checked ? room_.takeNext(size, cursor_) : std::nullopt) return *base;
  if (const auto own = deferred_.find(stream.key()); own != deferred_.end()) {
    if (const auto base = own->second.room.take(size)) return *base;
  }
  if (const auto base = room_.take(size)) return *base;
  addSlab(alignUp(size, kSlabBytes));
  return (checked ? room_.takeNext(size, cursor_) : room_.take(size)).value();
}

void MemoryPool::addSlab(u64 size) {
  // The limit is rounded up to whole slabs.
  require(properties_.maxBytes == 0 || reserved_.current + size - kSlabBytes < properties_.maxBytes,
          Status::MemoryAllocation);
  const auto pages = std::make_shared<const Mapping>(size, Mapping::Use::Data);
  if (properties_.sharing == Sharing::Exportable) pages->share();
  const machine::Region slab = home_.memory().map(
      pages, properties_.kind, properties_.kind == MemoryKind::Managed ? nullptr : permissions_);
  slabs_.emplace(slab.base, slab);
  room_.give(slab.base, size);
  reserved_.add(size);
}

Starter MemoryPool::free(const Allocation& allocation, const DeviceStream& stream) {
  const std::shared_ptr<MemoryPool> self = shared_from_this();
  const std::lock_guard lock(mutex_);
  Deferred& deferred = deferred_[stream.key()];
  deferred.room.give(allocation.base, roomFor(allocation.size));
  ++deferred.frees;
  forget(allocation);
  return [self, key = stream.key()](Completion) { self->settle(key); };
}

void MemoryPool::noteQueued(const DeviceStream& stream, WorkRef free) {
  const std::lock_guard lock(mutex_);
  if (const auto pending = deferred_.find(stream.key()); pending != deferred_.end())
    pending->second.last = std::move(free);
}

void MemoryPool::freeNow(const Allocation& allocation) {
  const std::shared_ptr<MemoryPool> self = shared_from_this();
  const std::lock_guard lock(mutex_);
  room_.give(allocation.base, roomFor(allocation.size));
  forget(allocation);
  home_.system().pools().noteFree();
}

void MemoryPool::forget(const Allocation& allocation) {
  used_.current -= allocation.size;
  if (used_.current == 0) self_.reset();
}

void MemoryPool::settle(DeviceStream::Key stream) {
  const std::lock_guard lock(mutex_);
  Deferred& deferred = deferred_.at(stream);
  if (--deferred.frees != 0) return;
  deferred.room.giveAllTo(room_);
  deferred_.erase(stream);
  home_.system().pools().noteFree();
}

void MemoryPool::awaitFrees() {
  std::vector<WorkRef> works;
  std::unique_lock lock(mutex_);
  for (const auto& [stream, deferred] : deferred_) {
    if (deferred.last) works.push_back(deferred.last);
  }
  lock.unlock();
  for (const WorkRef& work : works) Timeline::wait(work);
}

template <class Predicate>
void MemoryPool::dropSlabs(Predicate mayDrop) {
  const std::lock_guard lock(mutex_);
  std::erase_if(slabs_, [&](const auto& entry) {
    const machine::Region& slab = entry.second;
    if (!mayDrop(slab.size) || !room_.takeWhole(slab.base, slab.size)) return false;
    home_.memory().unmap(slab.base);
    reserved_.current -= slab.size;
    return true;
  });
}

void MemoryPool::trimTo(u64 bytes) {
  dropSlabs([&](u64 size) { return reserved_.current - size >= bytes; });
}

void MemoryPool::releaseExcess() {
  dropSlabs([&](u64) { return reserved_.current > releaseThreshold_; });
}

u64 MemoryPool::attribute(PoolAttribute attribute) const {
  const std::lock_guard lock(mutex_);
  switch (attribute) {
    case PoolAttribute::ReleaseThreshold: return releaseThreshold_;
    case PoolAttribute::ReservedCurrent: return reserved_.current;
    case PoolAttribute::ReservedHigh: return reserved_.high;
    case PoolAttribute::UsedCurrent: return used_.current;
    case PoolAttribute::UsedHigh: return used_.high;
    default: return switches_[switchIndex(attribute)] ? 1 : 0;
  }
}

void MemoryPool::setAttribute(PoolAttribute attribute, u64 value) {
  const std::lock_guard lock(mutex_);
  if (attribute == PoolAttribute::ReleaseThreshold) {
    releaseThreshold_ = value;
    home_.system().pools().noteFree();
  } else if (attribute == PoolAttribute::ReservedHigh || attribute == PoolAttribute::UsedHigh) {
    require(value == 0);
    Gauge& gauge = attribute == PoolAttribute::UsedHigh ? used_ : reserved_;
    gauge.high = gauge.current;
  } else {
    switches_[switchIndex(attribute)] = value != 0;
  }
}

}  // namespace margay::runtime
