#include "runtime/memory/address_space.h"

#include <algorithm>
#include <mutex>

#include "runtime/base/status.h"
#include "runtime/host/resources.h"
#include "runtime/memory/advice.h"

namespace margay::runtime {
namespace {

/// Leaves room for fragmentation, for gaps, and for addresses that programs reserve.
constexpr u64 kAddressesPerByte = 8;
constexpr u64 kGapBytes = kHugePageBytes;
/// Linux comes to these addresses last, from above or below, so a process that cannot map terabytes
/// never gets them. One that can asks for them, so that the next process has the same.
constexpr DevicePtr kUsualBase = u64{1} << 46;
/// The steady pages come first, each after a gap.
constexpr u64 kSteadyPages = 32, kSteadyPitch = kGapBytes + kHugePageBytes;

/// The entry of a map by base address that contains `address`, or null.
template <class T>
const T* containing(const std::map<DevicePtr, T>& ranges, DevicePtr address) {
  auto after = ranges.upper_bound(address);
  if (after == ranges.begin()) return nullptr;
  const T& range = (--after)->second;
  return address - range.base < range.size ? &range : nullptr;
}

/// Null under a limit on addresses, which it would use up, and under Valgrind, which has too few.
std::unique_ptr<const Mapping> tryToReserve(u64 size) {
  if (availableAddresses()) return nullptr;
  try {
    return std::make_unique<const Mapping>(size, Mapping::Use::AddressesOnly, kUsualBase);
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

AddressSpace::AddressSpace(u64 capacity, Plugin* plugin)
    : plugin_(plugin),
      checked_(plugin != nullptr && plugin->checksMemory()),
      size_(alignUp(std::max(capacity, hostMemoryLimit()), kHugePageBytes) * kAddressesPerByte +
            (u64{1} << 32)),
      reservation_(tryToReserve(size_)),
      base_(reservation_ ? reservation_->address() : kUsualBase) {
  const DevicePtr start = narrowBase() + kSteadyPages * kSteadyPitch + kGapBytes;
  freeAddresses_.give(start, base_ + size_ - start);
}

DevicePtr AddressSpace::steadyAddress(u64 number) const {
  constexpr u64 kLastStart = kHugePageBytes / 8 * 7;
  return narrowBase() + number % kSteadyPages * kSteadyPitch + kGapBytes +
         number / kSteadyPages % kLastStart;
}

bool AddressSpace::isSteady(DevicePtr address) const {
  const u64 offset = address - narrowBase();
  return offset < kSteadyPages * kSteadyPitch && offset % kSteadyPitch >= kGapBytes;
}

u64 AddressSpace::marginAfter(u64 size) const {
  // With the skew, a stride of a power of two does not step over the margin.
  constexpr u64 kLeast = u64{8} << 10, kMost = u64{1} << 20, kSkew = 512;
  return checked_ ? std::clamp(size, kLeast, kMost) + kSkew : 0;
}

DevicePtr AddressSpace::reserve(u64 size, u64 alignment) {
  require(size <= size_ && alignment <= size_, Status::MemoryAllocation);
  const std::unique_lock lock(mutex_);
  const DevicePtr base = freeAddresses_.take(size + kGapBytes, alignment).value_or(0);
  require(base != 0, Status::MemoryAllocation);
  return base;
}

void AddressSpace::unreserve(DevicePtr base, u64 size) {
  const std::unique_lock lock(mutex_);
  freeAddresses_.give(base, size + kGapBytes);
}

bool AddressSpace::addRegion(machine::Region region,
                             std::shared_ptr<const Permissions> permissions) {
  const std::unique_lock lock(mutex_);
  const DevicePtr base = region.base;
  const auto next = regions_.lower_bound(base);
  if (containing(regions_, base) != nullptr ||
      (next != regions_.end() && next->first < base + region.size)) {
    return false;
  }
  regions_.emplace(base, GuardedRegion{std::move(region), std::move(permissions)});
  return true;
}

machine::Region AddressSpace::removeRegion(DevicePtr base) {
  const std::unique_lock lock(mutex_);
  return std::move(regions_.extract(base).mapped());
}

machine::Region AddressSpace::map(std::shared_ptr<const Mapping> pages, MemoryKind kind,
                                  std::shared_ptr<const Permissions> permissions) {
  const DevicePtr base = kind == MemoryKind::Device ? reserve(pages->size()) : pages->address();
  machine::Region region{base, pages->size(), pages->data(), true, std::move(pages)};
  // Only memory that the program unmapped while it was registered can be in the way.
  require(addRegion(region, std::move(permissions)), Status::MemoryAllocation);
  return region;
}

machine::Region AddressSpace::unmap(DevicePtr base) {
  machine::Region region = removeRegion(base);
  if (isDeviceAddress(base) && !isSteady(base)) unreserve(base, region.size);
  return region;
}

std::optional<machine::Region> AddressSpace::findRegion(DevicePtr address) const {
  const std::shared_lock lock(mutex_);
  const machine::Region* found = containing(regions_, address);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

std::optional<machine::Region> AddressSpace::findRegion(DevicePtr address, u32 ordinal) const {
  const std::shared_lock lock(mutex_);
  const GuardedRegion* found = containing(regions_, address);
  if (found == nullptr || !found->owner) return findRegisteredPages(address);
  const Permission permission =
      found->permissions ? found->permissions->of(ordinal) : Permission::ReadWrite;
  if (permission == Permission::None) return std::nullopt;
  machine::Region region = *found;
  region.writable = region.writable && permission == Permission::ReadWrite;
  return region;
}

std::optional<machine::Region> AddressSpace::findRegisteredPages(DevicePtr address) const {
  constexpr u64 kPageBytes = 4096;
  const DevicePtr page = address / kPageBytes * kPageBytes;
  const auto after = regions_.upper_bound(page + (kPageBytes - 1));
  if (after == regions_.begin()) return std::nullopt;
  const machine::Region& last = std::prev(after)->second;
  if (last.owner || last.base + last.size <= page) return std::nullopt;
  const DevicePtr base = last.base / kPageBytes * kPageBytes;
  return machine::Region{base, alignUp(last.base + last.size, kPageBytes) - base,
                         last.host - (last.base - base), last.writable};
}

bool AddressSpace::covers(DevicePtr address, u64 bytes) const {
  const std::shared_lock lock(mutex_);
  for (const DevicePtr end = address + bytes; address < end;) {
    const machine::Region* region = containing(regions_, address);
    if (region == nullptr) return false;
    address = region->base + region->size;
  }
  return true;
}

u64 AddressSpace::residentBytes() const {
  u64 bytes = 0;
  const std::shared_lock lock(mutex_);
  for (const auto& [base, region] : regions_) {
    if (region.owner) bytes += residentBytesOf({region.host, region.size});
  }
  return bytes;
}

Allocation AddressSpace::list(Allocation allocation) {
  if (allocation.kind == MemoryKind::Managed) allocation.advice = std::make_shared<Advice>();
  const std::unique_lock lock(mutex_);
  allocation.id = ++lastId_;
  allocations_.emplace(allocation.base, allocation);
  if (plugin_ != nullptr) plugin_->allocated(allocation);
  return allocation;
}

std::optional<Allocation> AddressSpace::unlist(DevicePtr base, Release how) {
  const std::unique_lock lock(mutex_);
  auto node = allocations_.extract(base);
  if (node.empty()) return std::nullopt;
  if (plugin_ != nullptr) plugin_->released(node.mapped(), how);
  return std::move(node.mapped());
}

std::optional<Allocation> AddressSpace::findAllocation(DevicePtr address) const {
  const std::shared_lock lock(mutex_);
  const Allocation* found = containing(allocations_, address);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

void AddressSpace::setSynchronous(DevicePtr base, bool synchronous) {
  const std::unique_lock lock(mutex_);
  const auto found = allocations_.find(base);
  if (found != allocations_.end()) found->second.synchronous = synchronous;
}

std::vector<Allocation> AddressSpace::allocationsOf(const Memory& home) const {
  std::vector<Allocation> found;
  const std::shared_lock lock(mutex_);
  for (const auto& [base, allocation] : allocations_) {
    if (allocation.home == &home) found.push_back(allocation);
  }
  return found;
}

}  // namespace margay::runtime
