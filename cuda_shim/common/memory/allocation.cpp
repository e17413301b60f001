// Device, pinned, managed and registered memory, and questions about pointers.
#include <algorithm>

#include "cuda_shim/common/call.h"
#include "runtime/calls/allocation.h"
#include "runtime/memory/watcher.h"

namespace margay::cudart {
namespace {

using runtime::Allocation;
using runtime::Memory;
using runtime::MemoryKind;

/// `pointer` is null after a failure, and for a size of zero.
void allocate(Device& device, void*& pointer, u64 size, MemoryKind kind, u32 flags = 0) {
  pointer = nullptr;
  if (size != 0) pointer = pointerTo(runtime::allocate(device, {size, kind, flags}));
}

void release(Device& device, const void* pointer, std::initializer_list<MemoryKind> kinds) {
  runtime::watchedFree(addressOf(pointer), [&] {
    const Allocation allocation = allocationAt(device, pointer, kinds);
    require(allocation.base == addressOf(pointer));
    runtime::release(device, allocation);
  });
}

MemoryType typeOf(MemoryKind kind) {
  if (kind == MemoryKind::Device) return MemoryType::Device;
  return kind == MemoryKind::Managed ? MemoryType::Managed : MemoryType::Host;
}

}  // namespace

Allocation allocationAt(Device& device, const void* pointer,
                        std::initializer_list<MemoryKind> kinds) {
  std::optional<Allocation> found = device.memory().findAllocation(addressOf(pointer));
  if (!found || std::ranges::count(kinds, found->kind) == 0)
    throw runtime::Error(Status::InvalidValue);
  return *std::move(found);
}

Allocation allocationFrom(Device& device, const void* pointer) {
  using enum MemoryKind;
  Allocation found = allocationAt(device, pointer, {Device, Pinned, Managed, Registered});
  require(found.base == addressOf(pointer));
  return found;
}

Status mallocDevice(void** pointer, size_t size) {
  return api([&](Device& device) { allocate(device, deref(pointer), size, MemoryKind::Device); });
}

Status freeDevice(void* pointer) {
  return api([&](Device& device) {
    if (pointer == nullptr) return device.system().captures().forbidUnsafeCall();
    runtime::watchedFree(addressOf(pointer), [&] {
      // Of pinned memory, only a pool's is freed this way.
      const Allocation allocation = allocationFrom(device, pointer);
      require(typeOf(allocation.kind) != MemoryType::Host ||
              allocation.origin == runtime::Origin::Pool);
      runtime::release(device, allocation);
    });
  });
}

Status mallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return api([&](Device& device) {
    require(pointer != nullptr && pitch != nullptr);
    const u64 rowBytes = alignUp<u64>(width, Memory::kAlignment);
    u64 size = 0;
    require(rowBytes >= width);
    require(!__builtin_mul_overflow(rowBytes, height, &size), Status::MemoryAllocation);
    allocate(device, *pointer, size, MemoryKind::Device);
    *pitch = size != 0 ? rowBytes : 0;
  });
}

Status malloc3D(PitchedPtr* pointer, Extent extent) {
  if (pointer == nullptr) return mallocPitch(nullptr, nullptr, 0, 0);
  size_t rows = 0;
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) rows = SIZE_MAX;
  *pointer = {nullptr, 0, extent.width, extent.height};
  return mallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

Status mallocManaged(void** pointer, size_t size, u32 flags) {
  return api([&](Device& device) {
    require(size == 0 || flags == kMemAttachGlobal || flags == kMemAttachHost);
    allocate(device, deref(pointer), size, MemoryKind::Managed);
  });
}

Status mallocHost(void** pointer, size_t size) { return hostAlloc(pointer, size, 0); }

Status hostAlloc(void** pointer, size_t size, u32 flags) {
  return api([&](Device& device) {
    require(size == 0 || (flags & ~kHostAllocMask) == 0);
    allocate(device, deref(pointer), size, MemoryKind::Pinned, flags);
  });
}

Status freeHost(void* pointer) {
  return api([&](Device& device) {
    if (pointer != nullptr) release(device, pointer, {MemoryKind::Pinned});
  });
}

Status hostRegister(void* pointer, size_t size, u32 flags) {
  return api([&](Device& device) {
    // No memory here is another device's.
    require((flags & ~kHostRegisterMask) == 0 && (flags & kHostRegisterIoMemory) == 0);
    device.memory().registerHost(pointer, size, flags, (flags & kHostRegisterReadOnly) == 0);
  });
}

Status hostUnregister(void* pointer) {
  return api([&](Device& device) {
    require(pointer != nullptr);
    require(device.memory().findAllocation(addressOf(pointer)).has_value(),
            Status::HostMemoryNotRegistered);
    release(device, pointer, {MemoryKind::Registered});
  });
}

Status hostGetDevicePointer(void** onDevice, void* onHost, u32 flags) {
  return api([&](Device& device) {
    require(flags == 0);
    allocationAt(device, onHost, {MemoryKind::Pinned, MemoryKind::Registered});
    deref(onDevice) = onHost;
  });
}

Status hostGetFlags(u32* flags, void* pointer) {
  return api([&](Device& device) {
    using enum MemoryKind;
    const u32 given = allocationAt(device, pointer, {Pinned, Registered, Managed}).flags;
    deref(flags) = (given & kHostAllocMask) | kHostAllocMapped;
  });
}

Status pointerGetAttributes(PointerAttributes* attributes, const void* pointer) {
  return query([&](Device& device) {
    deref(attributes) = {MemoryType::Unregistered, kInvalidDeviceId, nullptr, pointer};
    if (device.services().heap().contains(addressOf(pointer))) return;
    if (const auto found = device.memory().findAllocation(addressOf(pointer))) {
      const bool reachable = device.memory().findRegion(addressOf(pointer)).has_value();
      *attributes = {typeOf(found->kind), static_cast<int>(found->home->ordinal()),
                     reachable ? pointer : nullptr,
                     found->kind == MemoryKind::Device ? nullptr : pointer};
    }
  });
}

Status memGetInfo(size_t* free, size_t* total) {
  return api([&](Device& device) {
    if (free != nullptr) *free = device.memory().freeBytes();
    if (total != nullptr) *total = device.specification().totalMemory();
  });
}

}  // namespace margay::cudart
