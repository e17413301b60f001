// Allocation, and questions about pointers.
#include <algorithm>
#include <cstring>

#include "cuda_shim/driver/contexts.h"

namespace margay::shim::driver {
namespace {

using runtime::Allocation;
using runtime::MemoryKind;
using runtime::Origin;
using runtime::VirtualMemory;

/// An allocation, or for a reserved range the part of it that one call mapped.
struct Pointee {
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

std::optional<Pointee> findPointee(DevicePtr address) {
  runtime::System& system = runtime::processSystem();
  std::optional<Allocation> allocation = system.space().findAllocation(address);
  if (!allocation) return std::nullopt;
  if (allocation->internal &&
      system.contextOf(*allocation->home).services().heap().contains(address))
    return std::nullopt;
  if (allocation->origin != Origin::Mapped) return Pointee{*std::move(allocation)};
  auto mapped = system.virtualMemory().find(address);
  return mapped ? std::optional(Pointee{*std::move(allocation), std::move(mapped)}) : std::nullopt;
}

Pointee pointeeAt(DevicePtr address, Status otherwise = Status::InvalidValue) {
  std::optional<Pointee> pointee = findPointee(address);
  if (!pointee) throw runtime::Error(otherwise);
  return *std::move(pointee);
}

/// Pools and reserved ranges belong to no context.
Handle ownerOf(const Allocation& allocation) {
  if (allocation.origin == Origin::Mapped || allocation.origin == Origin::Pool) return Handle::Null;
  return handleOf(runtime::processSystem().contextOf(*allocation.home));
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

u64 valueOf(PointerAttribute attribute, const Pointee& pointee, DevicePtr address) {
  const Allocation& allocation = pointee.allocation;
  const bool managed = allocation.kind == MemoryKind::Managed;
  switch (attribute) {
    using enum PointerAttribute;
    case Context: return static_cast<u64>(ownerOf(allocation));
    case MemoryType:
      return static_cast<u64>(pointee.isOnHost() ? driver::MemoryType::Host
                                                 : driver::MemoryType::Device);
    case DevicePointer: return address;
    case HostPointer: return managed || pointee.isOnHost() ? address : 0;
    case SyncMemops: return managed || allocation.synchronous;
    case BufferId: return allocation.id;
    case BlockId: return pointee.mapped ? static_cast<u64>(pointee.mapped->handle) : allocation.id;
    case IsManaged: return managed;
    case DeviceOrdinal: return pointee.home().ordinal();
    case IsLegacyIpcCapable:
      return allocation.kind == MemoryKind::Device && allocation.origin == Origin::Memory &&
             !allocation.internal;
    case RangeStart: return allocation.base;
    case RangeSize: return allocation.size;
    case MappingBase: return pointee.base();
    case MappingSize: return pointee.size();
    case Mapped: return 1;
    case AllowedHandleTypes:
      return pointee.mapped && pointee.mapped->memory->properties().exportable ? kPosixDescriptor
                                                                               : 0;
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
    case PointerAttribute::DeviceOrdinal: return static_cast<u64>(kInvalidDeviceId);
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

void memAlloc(void** pointer, size_t size) {
  require(size != 0);
  mallocDevice(Api::context(), pointer, size);
}

void memAllocManaged(void** pointer, size_t size, u32 flags) {
  require(size != 0);
  mallocManaged(Api::context(), pointer, size, flags);
}

void memAllocPitch(void** pointer, size_t* pitch, size_t width, size_t height, u32 elementBytes) {
  require(width != 0 && height != 0 && width <= SIZE_MAX / height &&
          (elementBytes == 4 || elementBytes == 8 || elementBytes == 16));
  mallocPitch(Api::context(), pointer, pitch, width, height);
}

void memGetAddressRange(DevicePtr* base, size_t* size, DevicePtr address) {
  if (base == nullptr && size == nullptr) return;
  const Pointee pointee = pointeeAt(address, Status::SymbolNotFound);
  if (base != nullptr) *base = pointee.base();
  if (size != nullptr) *size = pointee.size();
}

void pointerGetAttribute(void* into, PointerAttribute attribute, DevicePtr address) {
  const size_t bytes = bytesOf(attribute);
  const u64 value = valueOf(attribute, pointeeAt(address), address);
  require(into != nullptr && (attribute != PointerAttribute::HostPointer || value != 0));
  std::memcpy(into, &value, bytes);
}

void pointerGetAttributes(u32 count, const PointerAttribute* attributes, void** into,
                          DevicePtr address) {
  require(attributes != nullptr && into != nullptr);
  const std::optional<Pointee> pointee = findPointee(address);
  for (u32 i = 0; i < count; ++i) {
    const size_t bytes = bytesOf(attributes[i]);
    require(into[i] != nullptr);
    const std::optional<u64> value = pointee ? valueOf(attributes[i], *pointee, address)
                                             : valueOfPageable(attributes[i], address);
    if (value) std::memcpy(into[i], &*value, bytes);
  }
}

void pointerSetAttribute(const u32* value, PointerAttribute attribute, DevicePtr address) {
  require(attribute == PointerAttribute::SyncMemops);
  const bool synchronous = deref(value) != 0;
  runtime::processSystem().space().setSynchronous(pointeeAt(address).allocation.base, synchronous);
}

}  // namespace margay::shim::driver
