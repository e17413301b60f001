// Device, pinned, managed and registered memory.
#include <algorithm>

#include "cuda_shim/common/memory/api.h"
#include "runtime/calls/allocation.h"

namespace margay::shim {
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
  runtime::watchedFree(device, addressOf(pointer), [&] {
    const Allocation allocation = allocationAt(device, pointer, kinds);
    require(allocation.base == addressOf(pointer));
    runtime::release(device, allocation);
  });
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

void mallocDevice(Device& device, void** pointer, size_t size) {
  allocate(device, deref(pointer), size, MemoryKind::Device);
}

void freeDevice(Device& device, void* pointer) {
  if (pointer == nullptr) return device.system().captures().forbidUnsafeCall();
  runtime::watchedFree(device, addressOf(pointer), [&] {
    // Of pinned memory, only a pool's is freed this way.
    const Allocation allocation = allocationFrom(device, pointer);
    require(allocation.kind == MemoryKind::Device || allocation.kind == MemoryKind::Managed ||
            allocation.origin == runtime::Origin::Pool);
    runtime::release(device, allocation);
  });
}

void mallocPitch(Device& device, void** pointer, size_t* pitch, size_t width, size_t height) {
  require(pointer != nullptr && pitch != nullptr);
  const u64 rowBytes = alignUp<u64>(width, Memory::kAlignment);
  u64 size = 0;
  require(rowBytes >= width);
  require(!__builtin_mul_overflow(rowBytes, height, &size), Status::MemoryAllocation);
  allocate(device, *pointer, size, MemoryKind::Device);
  *pitch = size != 0 ? rowBytes : 0;
}

void mallocManaged(Device& device, void** pointer, size_t size, u32 flags) {
  require(size == 0 || flags == kMemAttachGlobal || flags == kMemAttachHost);
  allocate(device, deref(pointer), size, MemoryKind::Managed);
}

void mallocHost(Device& device, void** pointer, size_t size) {
  hostAlloc(device, pointer, size, 0);
}

void hostAlloc(Device& device, void** pointer, size_t size, u32 flags) {
  require(size == 0 || (flags & ~kHostAllocMask) == 0);
  allocate(device, deref(pointer), size, MemoryKind::Pinned, flags);
}

void freeHost(Device& device, void* pointer) {
  if (pointer != nullptr) release(device, pointer, {MemoryKind::Pinned});
}

void hostRegister(Device& device, void* pointer, size_t size, u32 flags) {
  // No memory here is another device's.
  require((flags & ~kHostRegisterMask) == 0 && (flags & kHostRegisterIoMemory) == 0);
  device.memory().registerHost(pointer, size, flags, (flags & kHostRegisterReadOnly) == 0);
}

void hostUnregister(Device& device, void* pointer) {
  require(pointer != nullptr);
  require(device.memory().findAllocation(addressOf(pointer)).has_value(),
          Status::HostMemoryNotRegistered);
  release(device, pointer, {MemoryKind::Registered});
}

void hostGetDevicePointer(Device& device, void** onDevice, void* onHost, u32 flags) {
  require(flags == 0);
  allocationAt(device, onHost, {MemoryKind::Pinned, MemoryKind::Registered});
  deref(onDevice) = onHost;
}

void hostGetFlags(Device& device, u32* flags, void* pointer) {
  using enum MemoryKind;
  const u32 given = allocationAt(device, pointer, {Pinned, Registered, Managed}).flags;
  deref(flags) = (given & kHostAllocMask) | kHostAllocMapped;
}

void memGetInfo(Device& device, size_t* free, size_t* total) {
  if (free != nullptr) *free = device.memory().freeBytes();
  if (total != nullptr) *total = device.specification().totalMemory();
}

}  // namespace margay::shim
