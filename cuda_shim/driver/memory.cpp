// Allocation, and questions about pointers.
#include <cstring>

#include <algorithm>
#include "cuda_shim/driver/contexts.h"

namespace margay::driver {
namespace {

using runtime::Allocation;
using runtime::MemoryKind;
using runtime::Origin;
using runtime::VirtualMemory;

/// An allocation, or for a reserved range the part of it that one call mapped.
struct Place {
  Allocation allocation;
  std::optional<VirtualMemory::Mapped> mapped;

  DevicePtr base() const { return mapped ? mapped->base : allocation.base; }
  u64 size() const { return mapped ? mapped->size : allocation.size; }
  const runtime::Memory& home() const { return mapped ? mapped->memory->home() : *allocation.home; }
  bool isOnHost() const {
    return mapped
               ? mapped->memory->properties().onHost
               : allocation.kind == MemoryKind::Pinned || allocation.kind == MemoryKind::Registered;
  }
};

std::optional<Place> findPlace(DevicePtr address) {
  runtime::System& system = runtime::processSystem();
  std::optional<Allocation> allocation = system.space().findAllocation(address);
  if (!allocation) return std::nullopt;
  if (allocation->internal &&
      system.contextOf(*allocation->home).services().heap().contains(address))
    return std::nullopt;
  if (allocation->origin != Origin::Mapped) return Place{*std::move(allocation)};
  auto mapped = system.virtualMemory().find(address);
  return mapped ? std::optional(Place{*std::move(allocation), std::move(mapped)}) : std::nullopt;
}

Place placeAt(DevicePtr address, Status otherwise = Status::InvalidValue) {
  std::optional<Place> place = findPlace(address);
  if (!place) throw runtime::Error(otherwise);
  return *std::move(place);
}

/// Pools and reserved ranges belong to no context.
Handle ownerOf(const Allocation& allocation) {
  if (allocation.origin == Origin::Mapped || allocation.origin == Origin::Pool) return Handle::Null;
  for (Device* context : runtime::processSystem().contexts()) {
    if (&context->memory() == allocation.home) return handleOf(*context);
  }
  return Handle::Null;
}

Handle poolOf(const Allocation& allocation) {
  const std::shared_ptr<void> maker = allocation.maker.lock();
  if (allocation.origin != Origin::Pool || !maker) return Handle::Null;
  return static_cast<const runtime::MemoryPool*>(maker.get())->handle();
}

runtime::Permission permissionAt(DevicePtr address) {
  const auto region = runtime::currentDevice().memory().findRegion(address);
  if (!region) return runtime::Permission::None;
  return region->writable ? runtime::Permission::ReadWrite : runtime::Permission::Read;
}

u64 valueOf(PointerAttribute attribute, const Place& place, DevicePtr address) {
  const Allocation& allocation = place.allocation;
  const bool managed = allocation.kind == MemoryKind::Managed;
  switch (attribute) {
    using enum PointerAttribute;
    case Context: return static_cast<u64>(ownerOf(allocation));
    case MemoryType:
      return static_cast<u64>(place.isOnHost() ? driver::MemoryType::Host
                                               : driver::MemoryType::Device);
    case DevicePointer: return address;
    case HostPointer: return managed || place.isOnHost() ? address : 0;
    case SyncMemops: return managed || allocation.synchronous;
    case BufferId: return allocation.id;
    case BlockId: return place.mapped ? static_cast<u64>(place.mapped->handle) : allocation.id;
    case IsManaged: return managed;
    case DeviceOrdinal: return place.home().ordinal();
    case IsLegacyIpcCapable:
      return allocation.kind == MemoryKind::Device && allocation.origin == Origin::Memory &&
             !allocation.internal;
    case RangeStart: return allocation.base;
    case RangeSize: return allocation.size;
    case MappingBase: return place.base();
    case MappingSize: return place.size();
    case Mapped: return 1;
    case AllowedHandleTypes:
      return place.mapped && place.mapped->memory->properties().exportable ? kPosixDescriptor : 0;
    case AccessFlags: return static_cast<u64>(permissionAt(address));
    case Pool: return static_cast<u64>(poolOf(allocation));
    case IsRdmaCapable:
    case IsDecompressCapable: return 0;
    case P2pTokens: break;
  }
  runtime::refuse("CU_POINTER_ATTRIBUTE_P2P_TOKENS");
}

/// What a list of attributes says of memory that CUDA does not know. Nothing leaves it unwritten.
std::optional<u64> valueOfPageable(PointerAttribute attribute, DevicePtr address) {
  switch (attribute) {
    case PointerAttribute::HostPointer: return address;
    case PointerAttribute::DeviceOrdinal: return static_cast<u64>(cudart::kInvalidDeviceId);
    case PointerAttribute::RangeStart:
    case PointerAttribute::RangeSize: return std::nullopt;
    default: return 0;
  }
}

/// Throws for a number that names no attribute.
size_t bytesOf(PointerAttribute attribute) {
  using enum PointerAttribute;
  require(attribute >= Context && attribute <= IsDecompressCapable);
  constexpr std::array kNarrow{
      MemoryType,    SyncMemops,  IsManaged,          DeviceOrdinal,      Mapped,
      IsRdmaCapable, AccessFlags, IsLegacyIpcCapable, IsDecompressCapable};
  return std::ranges::count(kNarrow, attribute) != 0 ? sizeof(u32) : sizeof(u64);
}

}  // namespace

Status memAlloc(void** pointer, size_t size) {
  return size != 0 ? cudart::mallocDevice(pointer, size) : Status::InvalidValue;
}

Status memAllocManaged(void** pointer, size_t size, u32 flags) {
  return size != 0 ? cudart::mallocManaged(pointer, size, flags) : Status::InvalidValue;
}

Status memAllocPitch(void** pointer, size_t* pitch, size_t width, size_t height, u32 elementBytes) {
  const bool valid = width != 0 && height != 0 && width <= SIZE_MAX / height &&
                     (elementBytes == 4 || elementBytes == 8 || elementBytes == 16);
  return valid ? cudart::mallocPitch(pointer, pitch, width, height) : Status::InvalidValue;
}

Status memGetAddressRange(DevicePtr* base, size_t* size, DevicePtr address) {
  return guarded([&] {
    if (base == nullptr && size == nullptr) return;
    const Place place = placeAt(address, Status::SymbolNotFound);
    if (base != nullptr) *base = place.base();
    if (size != nullptr) *size = place.size();
  });
}

Status pointerGetAttribute(void* into, PointerAttribute attribute, DevicePtr address) {
  return guarded([&] {
    const size_t bytes = bytesOf(attribute);
    const u64 value = valueOf(attribute, placeAt(address), address);
    require(into != nullptr && (attribute != PointerAttribute::HostPointer || value != 0));
    std::memcpy(into, &value, bytes);
  });
}

Status pointerGetAttributes(u32 count, const PointerAttribute* attributes, void** into,
                            DevicePtr address) {
  return guarded([&] {
    require(attributes != nullptr && into != nullptr);
    const std::optional<Place> place = findPlace(address);
    for (u32 i = 0; i < count; ++i) {
      const size_t bytes = bytesOf(attributes[i]);
      require(into[i] != nullptr);
      const std::optional<u64> value =
          place ? valueOf(attributes[i], *place, address) : valueOfPageable(attributes[i], address);
      if (value) std::memcpy(into[i], &*value, bytes);
    }
  });
}

Status pointerSetAttribute(const u32* value, PointerAttribute attribute, DevicePtr address) {
  return guarded([&] {
    require(attribute == PointerAttribute::SyncMemops);
    const bool synchronous = deref(value) != 0;
    runtime::processSystem().space().setSynchronous(placeAt(address).allocation.base, synchronous);
  });
}

}  // namespace margay::driver
