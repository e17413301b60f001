#include "runtime/memory/virtual_memory.h"

#include <sys/mman.h>

#include <bit>

namespace margay::runtime {
namespace {

/// All that an x86-64 process has.
constexpr u64 kMaxReservedBytes = u64{1} << 47;

bool isGranular(u64 value) { return value % VirtualMemory::kGranularity == 0; }

void* hostAddress(DevicePtr address) { return reinterpret_cast<void*>(address); }

void replaceWithBlankPages(void* address, u64 size, int protection) {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
  require(mmap(address, size, protection, kFlags, -1, 0) != MAP_FAILED, Status::MemoryAllocation);
}

void setHostAccess(VirtualMemory::Mapped& mapped, Permission permission) {
  if (permission == mapped.hostAccess) return;
  void* address = hostAddress(mapped.base);
  if (permission == Permission::None) {
    replaceWithBlankPages(address, mapped.size, PROT_NONE);
  } else {
    mapped.memory->aliasAt(address, mapped.size);
    if (permission == Permission::Read) mprotect(address, mapped.size, PROT_READ);
  }
  mapped.hostAccess = permission;
}

}  // namespace

DevicePtr VirtualMemory::reserve(u64 size, u64 alignment) {
  require(size != 0 && isGranular(size) && std::popcount(alignment) <= 1);
  require(size < kMaxReservedBytes && alignment < kMaxReservedBytes, Status::MemoryAllocation);
  alignment = std::max(alignment, kGranularity);
  Reservation reservation{size,
                          std::make_unique<Mapping>(size + alignment, Mapping::Use::AddressesOnly),
                          std::make_shared<Mapping>(size, Mapping::Use::Data)};
  const DevicePtr base = alignUp(reservation.addresses->address(), alignment);
  const std::lock_guard lock(mutex_);
  reservations_.emplace(base, std::move(reservation));
  return base;
}

void VirtualMemory::unreserve(DevicePtr base, u64 size) {
  const std::lock_guard lock(mutex_);
  require(reservationOf(base, size).second.size == size && mappingsIn(base, size).empty());
  space_.unlist(base);
  reservations_.erase(base);
}

Handle VirtualMemory::add(std::shared_ptr<const PhysicalMemory> memory) {
  const Handle handle = newHandle();
  const std::lock_guard lock(mutex_);
  handles_.emplace(handle, Counted{std::move(memory), 1});
  return handle;
}

std::shared_ptr<const PhysicalMemory> VirtualMemory::at(Handle handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = handles_.find(handle);
  require(found != handles_.end());
  return found->second.memory;
}

Handle VirtualMemory::retain(DevicePtr address) {
  const std::lock_guard lock(mutex_);
  const std::optional<Mapped> mapped = find(address);
  if (!mapped) throw Error(Status::InvalidValue);
  ++handles_.try_emplace(mapped->handle, Counted{mapped->memory}).first->second.references;
  return mapped->handle;
}

void VirtualMemory::release(Handle handle) {
  const std::lock_guard lock(mutex_);
  const auto found = handles_.find(handle);
  require(found != handles_.end());
  if (--found->second.references == 0) handles_.erase(found);
}

void VirtualMemory::map(DevicePtr base, u64 size, Handle handle) {
  const std::lock_guard lock(mutex_);
  const auto& [start, reservation] = reservationOf(base, size);
  const auto memory = at(handle);
  require(size <= memory->size(), Status::NotSupported);
  require(mappingsIn(base, size).empty());
  memory->aliasAt(reservation.view->data() + (base - start), size);
  mappings_.emplace(base, Mapped{base, size, handle, memory});
  // Calls see the whole reservation as one allocation, so a copy can span mappings.
  if (space_.findAllocation(start)) return;
  space_.list({.base = start,
               .size = reservation.size,
               .internal = true,
               .host = reservation.view->data(),
               .owner = reservation.view,
               .home = &memory->home(),
               .origin = Origin::Mapped});
}

void VirtualMemory::unmap(DevicePtr base, u64 size) {
  const std::lock_guard lock(mutex_);
  const auto& [start, reservation] = reservationOf(base, size);
  for (Mapped* mapped : mappingsIn(base, size)) {
    const DevicePtr address = mapped->base;
    if (space_.findRegion(address)) space_.removeRegion(address);
    setHostAccess(*mapped, Permission::None);
    // Work that is still in flight may touch these pages, and must not bring the process down.
    replaceWithBlankPages(reservation.view->data() + (address - start), mapped->size,
                          PROT_READ | PROT_WRITE);
    mappings_.erase(address);
  }
}

void VirtualMemory::setAccess(DevicePtr base, u64 size, Accessor accessor, Permission permission) {
  const std::lock_guard lock(mutex_);
  const auto& [start, reservation] = reservationOf(base, size);
  const std::vector<Mapped*> mappings = mappingsIn(base, size);
  u64 covered = 0;
  for (const Mapped* mapped : mappings) {
    covered += mapped->size;
    require(accessor || mapped->memory->properties().onHost);
  }
  require(covered == size);
  for (Mapped* mapped : mappings) {
    if (accessor) {
      mapped->permissions->set(*accessor, permission);
    } else {
      setHostAccess(*mapped, permission);
    }
    if (permission == Permission::None || space_.findRegion(mapped->base)) continue;
    std::byte* host = reservation.view->data() + (mapped->base - start);
    space_.addRegion({mapped->base, mapped->size, host, true, reservation.view},
                     mapped->permissions);
  }
}

std::optional<VirtualMemory::Mapped> VirtualMemory::find(DevicePtr address) const {
  const std::lock_guard lock(mutex_);
  const auto after = mappings_.upper_bound(address);
  if (after == mappings_.begin()) return std::nullopt;
  const Mapped& mapped = std::prev(after)->second;
  return address - mapped.base < mapped.size ? std::optional(mapped) : std::nullopt;
}

auto VirtualMemory::reservationOf(DevicePtr base, u64 size) const
    -> const Reservations::value_type& {
  const auto after = reservations_.upper_bound(base);
  require(size != 0 && isGranular(base) && isGranular(size) && after != reservations_.begin());
  const auto& entry = *std::prev(after);
  require(size <= entry.second.size && base - entry.first <= entry.second.size - size);
  return entry;
}

/// Throws if one of them lies partly outside.
std::vector<VirtualMemory::Mapped*> VirtualMemory::mappingsIn(DevicePtr base, u64 size) {
  for (const DevicePtr edge : {base, base + size}) {
    const std::optional<Mapped> mapped = find(edge);
    require(!mapped || mapped->base == edge);
  }
  std::vector<Mapped*> inside;
  const auto end = mappings_.lower_bound(base + size);
  for (auto entry = mappings_.lower_bound(base); entry != end; ++entry)
    inside.push_back(&entry->second);
  return inside;
}

}  // namespace margay::runtime
