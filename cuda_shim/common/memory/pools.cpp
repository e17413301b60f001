// The stream-ordered allocator and its pools.
#include <cstring>

#include "cuda_shim/common/memory/api.h"
#include "runtime/calls/allocation.h"

namespace margay::shim {
namespace {

using runtime::MemoryKind;
using runtime::MemoryPool;
using runtime::Permission;
using runtime::PoolLocation;

PoolLocation locationOf(const MemLocation& location, AllocationType type) {
  require(type == AllocationType::Pinned || type == AllocationType::Managed);
  const bool managed = type == AllocationType::Managed;
  require(location.type >= (managed ? LocationType::None : LocationType::Device) &&
          location.type <= LocationType::HostNuma);
  if (location.type != LocationType::Device)
    return {managed ? MemoryKind::Managed : MemoryKind::Pinned};
  return {managed ? MemoryKind::Managed : MemoryKind::Device, deviceAt(location.id).ordinal()};
}

std::shared_ptr<MemoryPool> poolOf(Device& device, Handle pool) {
  return device.system().pools().at(pool);
}

void allocate(void** pointer, size_t size, MemoryPool& pool, const DeviceStream& stream) {
  deref(pointer) = nullptr;
  if (size != 0) *pointer = pointerTo(runtime::allocateAsync(stream, pool, size));
}

void checkAccess(const MemoryPool& pool, const MemAccessDesc& access) {
  require(access.flags == Permission::None || access.flags == Permission::Read ||
          access.flags == Permission::ReadWrite);
  require(access.location.type == LocationType::Device);
  const bool own = deviceAt(access.location.id).ordinal() == pool.home().ordinal() &&
                   pool.properties().kind == MemoryKind::Device;
  require(!own || access.flags == Permission::ReadWrite, Status::InvalidDevice);
}

}  // namespace

void mallocAsync(Device& device, void** pointer, size_t size, StreamHandle stream) {
  const DeviceStream queue = streamOf(device, stream);
  const PoolLocation location{MemoryKind::Device, queue.device.ordinal()};
  allocate(pointer, size, *device.system().pools().currentOf(location), queue);
}

void mallocFromPoolAsync(Device& device, void** pointer, size_t size, Handle pool,
                         StreamHandle stream) {
  allocate(pointer, size, *poolOf(device, pool), streamOf(device, stream));
}

void freeAsync(Device& device, void* pointer, StreamHandle stream) {
  const DeviceStream queue = streamOf(device, stream);
  if (pointer == nullptr) return;
  runtime::watchedFree(device, addressOf(pointer),
                       [&] { runtime::releaseAsync(queue, allocationFrom(device, pointer)); });
}

void memPoolCreate(Device& device, Handle* pool, const MemPoolProps* properties) {
  const MemPoolProps& p = deref(properties);
  require(pool != nullptr);
  const PoolLocation location = locationOf(p.location, p.allocType);
  const bool shared = p.handleTypes != ShareableType::None;
  if (shared &&
      (p.handleTypes != ShareableType::FileDescriptor || location.kind != MemoryKind::Device))
    runtime::refuse("sharing a pool other than device memory by a file descriptor");
  const auto sharing = shared ? MemoryPool::Sharing::Exportable : MemoryPool::Sharing::Private;
  runtime::Pools& pools = device.system().pools();
  *pool = pools.create(location, {.sharing = sharing, .maxBytes = p.maxSize})->handle();
}

void memPoolDestroy(Device& device, Handle pool) { device.system().pools().destroy(pool); }

void memGetDefaultMemPool(Device& device, Handle* pool, const MemLocation* location,
                          AllocationType type) {
  deref(pool) = device.system().pools().defaultOf(locationOf(deref(location), type))->handle();
}

void memGetMemPool(Device& device, Handle* pool, const MemLocation* location, AllocationType type) {
  deref(pool) = device.system().pools().currentOf(locationOf(deref(location), type))->handle();
}

void memSetMemPool(Device& device, const MemLocation* location, AllocationType type, Handle pool) {
  device.system().pools().setCurrent(locationOf(deref(location), type), pool);
}

void deviceGetDefaultMemPool(Device& device, Handle* pool, int ordinal) {
  const MemLocation location{LocationType::Device, ordinal};
  memGetDefaultMemPool(device, pool, &location, AllocationType::Pinned);
}

void deviceGetMemPool(Device& device, Handle* pool, int ordinal) {
  require(static_cast<u32>(ordinal) < device.system().deviceCount());
  deref(pool) =
      device.system().pools().currentOf({MemoryKind::Device, static_cast<u32>(ordinal)})->handle();
}

void deviceSetMemPool(Device& device, int ordinal, Handle pool) {
  const MemLocation location{LocationType::Device, ordinal};
  memSetMemPool(device, &location, AllocationType::Pinned, pool);
}

void memPoolTrimTo(Device& device, Handle pool, size_t bytes) {
  poolOf(device, pool)->trimTo(bytes);
}

void memPoolGetAttribute(Device& device, Handle pool, runtime::PoolAttribute attribute,
                         void* value) {
  require(value != nullptr);
  const u64 found = poolOf(device, pool)->attribute(attribute);
  std::memcpy(value, &found, MemoryPool::bytesOf(attribute));
}

void memPoolSetAttribute(Device& device, Handle pool, runtime::PoolAttribute attribute,
                         const void* value) {
  require(value != nullptr);
  u64 given = 0;
  std::memcpy(&given, value, MemoryPool::bytesOf(attribute));
  poolOf(device, pool)->setAttribute(attribute, given);
}

void memPoolSetAccess(Device& device, Handle pool, const MemAccessDesc* accesses, size_t count) {
  const auto found = poolOf(device, pool);
  for (const MemAccessDesc& access : arrayOf(accesses, count)) checkAccess(*found, access);
  for (const MemAccessDesc& access : arrayOf(accesses, count))
    found->permissions()->set(static_cast<u32>(access.location.id), access.flags);
}

void memPoolGetAccess(Device& device, Permission* flags, Handle pool, const MemLocation* location) {
  const auto found = poolOf(device, pool);
  const MemoryKind kind = found->properties().kind;
  const std::optional<u32> ordinal = locationOf(deref(location), AllocationType::Pinned).ordinal;
  if (ordinal && kind != MemoryKind::Managed) {
    deref(flags) = found->permissions()->of(*ordinal);
  } else {
    deref(flags) = kind == MemoryKind::Device ? Permission::None : Permission::ReadWrite;
  }
}

}  // namespace margay::shim
