// Virtual memory management.
#include "cuda_shim/driver/call.h"

namespace margay::driver {
namespace {

using cudart::LocationType;
using runtime::Permission;
using runtime::PhysicalMemory;
using runtime::VirtualMemory;

constexpr u8 kGenericCompression = 1;

template <class Body>
Status withVirtualMemory(u64 flags, Body body) {
  return guarded([&] {
    require(flags == 0);
    body(runtime::processSystem().virtualMemory());
  });
}

VirtualMemory::Accessor accessorOf(MemLocation location) {
  if (location.type == LocationType::Device) return deviceAt(location.id).ordinal();
  require(location.type == LocationType::Host ||
          (location.type == LocationType::HostNuma && location.id == 0));
  return std::nullopt;
}

void checkHandleTypes(int types) {
  if ((types & ~kPosixDescriptor) != 0)
    runtime::refuse("sharing memory by anything but a POSIX file descriptor");
}

}  // namespace

// CUDA may ignore the address asked for, and this does.
Status memAddressReserve(DevicePtr* base, size_t size, size_t alignment, DevicePtr /*wanted*/,
                         u64 flags) {
  return withVirtualMemory(flags, [&](VirtualMemory& memory) {
    require(base != nullptr);
    *base = memory.reserve(size, alignment);
  });
}

Status memAddressFree(DevicePtr base, size_t size) {
  return withVirtualMemory(0, [&](VirtualMemory& memory) { memory.unreserve(base, size); });
}

Status memGetAllocationGranularity(size_t* bytes, const AllocationProperties* properties,
                                   u32 option) {
  return guarded([&] {
    require(properties != nullptr && option <= 1);
    deref(bytes) = VirtualMemory::kGranularity;
  });
}

// The flags among the properties may also ask for RDMA, which CUDA too may withhold.
Status memCreate(Handle* handle, size_t size, const AllocationProperties* properties, u64 flags) {
  return withVirtualMemory(flags, [&](VirtualMemory& memory) {
    require(handle != nullptr && deref(properties).type == kPinnedAllocation && size != 0 &&
            size % VirtualMemory::kGranularity == 0);
    checkHandleTypes(properties->requestedHandleTypes);
    const u8 compression = properties->allocFlags.compressionType;
    require(compression <= kGenericCompression);
    const VirtualMemory::Accessor home = accessorOf(properties->location);
    *handle = memory.add(std::make_shared<PhysicalMemory>(
        deviceAt(static_cast<int>(home.value_or(0))).memory(), size,
        PhysicalMemory::Properties{!home, properties->requestedHandleTypes != 0,
                                   home && compression != 0}));
  });
}

Status memRelease(Handle handle) {
  return withVirtualMemory(0, [&](VirtualMemory& memory) { memory.release(handle); });
}

Status memRetainAllocationHandle(Handle* handle, DevicePtr address) {
  return withVirtualMemory(0, [&](VirtualMemory& memory) {
    require(handle != nullptr);
    *handle = memory.retain(address);
  });
}

Status memGetAllocationProperties(AllocationProperties* properties, Handle handle) {
  return withVirtualMemory(0, [&](VirtualMemory& memory) {
    const auto found = memory.at(handle);
    const auto [onHost, exportable, compressible] = found->properties();
    deref(properties) = {kPinnedAllocation,
                         exportable ? kPosixDescriptor : 0,
                         {onHost ? LocationType::HostNuma : LocationType::Device,
                          static_cast<int>(found->home().ordinal())}};
    if (compressible) properties->allocFlags.compressionType = kGenericCompression;
  });
}

Status memMap(DevicePtr base, size_t size, size_t offset, Handle handle, u64 flags) {
  return withVirtualMemory(flags, [&](VirtualMemory& memory) {
    if (offset != 0) runtime::refuse("mapping memory from an offset");
    memory.map(base, size, handle);
  });
}

// As with any free, work in flight may still use the memory.
Status memUnmap(DevicePtr base, size_t size) {
  return withVirtualMemory(0, [&](VirtualMemory& memory) {
    require(!runtime::CallbackThread::isCurrent(), Status::NotPermitted);
    runtime::currentDevice().drain();
    memory.unmap(base, size);
  });
}

Status memSetAccess(DevicePtr base, size_t size, const cudart::MemAccessDesc* list, size_t count) {
  return withVirtualMemory(0, [&](VirtualMemory& memory) {
    require(list != nullptr && count != 0);
    for (const cudart::MemAccessDesc& access : std::span(list, count)) {
      const Permission permission = access.flags;
      require(permission == Permission::None || permission == Permission::Read ||
              permission == Permission::ReadWrite);
      memory.setAccess(base, size, accessorOf(access.location), permission);
    }
  });
}

Status memGetAccess(u64* flags, const MemLocation* location, DevicePtr address) {
  return withVirtualMemory(0, [&](VirtualMemory& memory) {
    const VirtualMemory::Accessor accessor = accessorOf(deref(location));
    const auto mapped = memory.find(address);
    if (!mapped) throw runtime::Error(Status::InvalidValue);
    deref(flags) = static_cast<u64>(accessor ? mapped->access->of(*accessor) : mapped->hostAccess);
  });
}

Status memExportToShareableHandle(int* descriptor, Handle handle, int type, u64 flags) {
  return withVirtualMemory(flags, [&](VirtualMemory& memory) {
    checkHandleTypes(type);
    require(descriptor != nullptr && type != 0);
    *descriptor = memory.at(handle)->exportDescriptor();
  });
}

Status memImportFromShareableHandle(Handle* handle, intptr_t descriptor, int type) {
  return withVirtualMemory(0, [&](VirtualMemory& memory) {
    checkHandleTypes(type);
    require(handle != nullptr && type != 0);
    runtime::Memory& home = deviceAt(static_cast<int>(runtime::currentDevice().ordinal())).memory();
    *handle = memory.add(std::make_shared<PhysicalMemory>(home, static_cast<int>(descriptor)));
  });
}

}  // namespace margay::driver
