// Memory, pools and events that processes share.
#include <bit>

#include "cuda_shim/common/call.h"
#include "runtime/ipc/shared_event.h"

namespace margay::cudart {
namespace {

using runtime::IpcHandle;
using runtime::MemoryPool;

}  // namespace

Status ipcGetMemHandle(IpcBytes* handle, void* pointer) {
  return api([&](Device& device) {
    require(handle != nullptr);
    *handle = std::bit_cast<IpcBytes>(
        runtime::exportMemory(device, addressOf(pointer), IpcHandle::Kind::Memory));
  });
}

Status ipcOpenMemHandle(void** pointer, IpcBytes handle, u32 flags) {
  return api([&](Device& device) {
    require(pointer != nullptr && flags == kIpcLazyPeerAccess);
    *pointer = pointerTo(device.imports().open(
        std::bit_cast<IpcHandle>(handle), IpcHandle::Kind::Memory, device.memory().permissions()));
  });
}

Status ipcCloseMemHandle(void* pointer) {
  return api([&](Device& device) {
    const runtime::Allocation allocation = allocationFrom(device, pointer);
    require(allocation.origin == runtime::Origin::Imported);
    Device& home = device.system().contextOf(*allocation.home);
    home.drain();
    home.imports().close(allocation.base);
  });
}

Status ipcGetEventHandle(IpcBytes* handle, Handle event) {
  return api([&](Device& device) {
    const auto found = device.system().events().at(event);
    require(found->shared() != nullptr, Status::InvalidResourceHandle);
    deref(handle) = std::bit_cast<IpcBytes>(found->shared()->handle());
  });
}

Status ipcOpenEventHandle(Handle* event, IpcBytes handle) {
  return api([&](Device& device) {
    require(event != nullptr);
    const auto opened = std::make_shared<runtime::Event>(
        device, false, std::make_shared<runtime::SharedEvent>(std::bit_cast<IpcHandle>(handle)));
    *event = device.system().events().add(opened, opened->handle());
  });
}

Status memPoolExportToShareableHandle(int* file, Handle pool, ShareableType type, u32 flags) {
  return api([&](Device& device) {
    require(file != nullptr && type == ShareableType::FileDescriptor && flags == 0);
    *file = runtime::exportPool(*device.system().pools().at(pool));
  });
}

Status memPoolImportFromShareableHandle(Handle* pool, void* file, ShareableType type, u32 flags) {
  return api([&](Device& device) {
    require(pool != nullptr && type == ShareableType::FileDescriptor && flags == 0);
    *pool = runtime::importPool(device.system(), static_cast<int>(addressOf(file)))->handle();
  });
}

Status memPoolExportPointer(IpcBytes* handle, void* pointer) {
  return api([&](Device& device) {
    require(handle != nullptr);
    *handle = std::bit_cast<IpcBytes>(
        runtime::exportMemory(device, addressOf(pointer), IpcHandle::Kind::PoolMemory));
  });
}

Status memPoolImportPointer(void** pointer, Handle pool, const IpcBytes* handle) {
  return api([&](Device& device) {
    const auto found = device.system().pools().at(pool);
    require(pointer != nullptr && found->properties().sharing == MemoryPool::Sharing::Imported);
    const auto exported = std::bit_cast<IpcHandle>(deref(handle));
    require(exported.pool == found->properties().source);
    *pointer = pointerTo(
        found->home().imports().open(exported, IpcHandle::Kind::PoolMemory, found->permissions()));
  });
}

}  // namespace margay::cudart
