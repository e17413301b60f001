// Virtual memory management.
#include "cuda_shim/driver/api.h"

namespace margay::shim::driver {
namespace {

using runtime::Permission;
using runtime::PhysicalMemory;
using runtime::VirtualMemory;

constexpr u8 kGenericCompression = 1;
constexpr int kFabricHandle = 8;

/// No call has any flags yet.
VirtualMemory& virtualMemory(u64 flags = 0) {
  require(flags == 0);
  return runtime::processSystem().virtualMemory();
}

VirtualMemory::Accessor accessorOf(MemLocation location) {
  if (location.type == LocationType::Device) return deviceAt(location.id).ordinal();
  require(location.type == LocationType::Host ||
          (location.type == LocationType::HostNuma && location.id == 0));
  return std::nullopt;
}

void checkHandleTypes(int types) {
  // The device says that it joins no fabric. PyTorch tries one all the same, and then falls back.
  require((types & kFabricHandle) == 0, Status::NotSupported);
  if ((types & ~kPosixDescriptor) != 0)
    runtime::refuse("sharing memory by anything but a POSIX file descriptor");
}

}  // namespace

// CUDA may ignore the address asked for, and this does.
void memAddressReserve(DevicePtr* base, size_t size, size_t alignment, DevicePtr /*wanted*/,
                       u64 flags) {
  VirtualMemory& memory = virtualMemory(flags);
  require(base != nullptr);
  *base = memory.reserve(size, alignment);
}

void memAddressFree(DevicePtr base, size_t size) { virtualMemory().unreserve(base, size); }

void memGetAllocationGranularity(size_t* bytes, const AllocationProperties* properties,
                                 u32 option) {
  require(properties != nullptr && option <= 1);
  deref(bytes) = VirtualMemory::kGranularity;
}

// The flags among the properties may also ask for RDMA, which CUDA too may withhold.
void memCreate(Handle* handle, size_t size, const AllocationProperties* properties, u64 flags) {
  VirtualMemory& memory = virtualMemory(flags);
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
}

void memRelease(Handle handle) { virtualMemory().release(handle); }

void memRetainAllocationHandle(Handle* handle, DevicePtr address) {
  VirtualMemory& memory = virtualMemory();
  require(handle != nullptr);
  *handle = memory.retain(address);
}

void memGetAllocationProperties(AllocationProperties* properties, Handle handle) {
  VirtualMemory& memory = virtualMemory();
  const auto found = memory.at(handle);
  const auto [onHost, exportable, compressible] = found->properties();
  deref(properties) = {kPinnedAllocation,
                       exportable ? kPosixDescriptor : 0,
                       {onHost ? LocationType::HostNuma : LocationType::Device,
                        static_cast<int>(found->home().ordinal())}};
  if (compressible) properties->allocFlags.compressionType = kGenericCompression;
}

void memMap(DevicePtr base, size_t size, size_t offset, Handle handle, u64 flags) {
  VirtualMemory& memory = virtualMemory(flags);
  if (offset != 0) runtime::refuse("mapping memory from an offset");
  memory.map(base, size, handle);
}

// As with any free, work in flight may still use the memory.
void memUnmap(DevicePtr base, size_t size) {
  VirtualMemory& memory = virtualMemory();
  forbidInHostFunction();
  runtime::currentDevice().drain();
  memory.unmap(base, size);
}

void memSetAccess(DevicePtr base, size_t size, const MemAccessDesc* list, size_t count) {
  VirtualMemory& memory = virtualMemory();
  require(list != nullptr && count != 0);
  for (const MemAccessDesc& access : std::span(list, count)) {
    const Permission permission = access.flags;
    require(permission == Permission::None || permission == Permission::Read ||
            permission == Permission::ReadWrite);
    memory.setAccess(base, size, accessorOf(access.location), permission);
  }
}

void memGetAccess(u64* flags, const MemLocation* location, DevicePtr address) {
  VirtualMemory& memory = virtualMemory();
  const VirtualMemory::Accessor accessor = accessorOf(deref(location));
  const auto mapped = memory.find(address);
  if (!mapped) throw runtime::Error(Status::InvalidValue);
  deref(flags) =
      static_cast<u64>(accessor ? mapped->permissions->of(*accessor) : mapped->hostAccess);
}

void memExportToShareableHandle(int* descriptor, Handle handle, int type, u64 flags) {
  VirtualMemory& memory = virtualMemory(flags);
  checkHandleTypes(type);
  require(descriptor != nullptr && type != 0);
  *descriptor = memory.at(handle)->exportDescriptor();
}

void memImportFromShareableHandle(Handle* handle, intptr_t descriptor, int type) {
  VirtualMemory& memory = virtualMemory();
  checkHandleTypes(type);
  require(handle != nullptr && type != 0);
  runtime::Memory& home = deviceAt(static_cast<int>(runtime::currentDevice().ordinal())).memory();
  *handle = memory.add(std::make_shared<PhysicalMemory>(home, static_cast<int>(descriptor)));
}

}  // namespace margay::shim::driver
