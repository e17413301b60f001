// Memory, pools and events that processes share.
#include <bit>

#include "cuda_shim/common/memory/api.h"
#include "runtime/calls/exports.h"
#include "runtime/ipc/shared_event.h"

namespace margay::shim {

using runtime::IpcHandle;
using runtime::MemoryPool;

void ipcGetMemHandle(Device& device, IpcBytes* handle, void* pointer) {
  require(handle != nullptr);
  *handle = std::bit_cast<IpcBytes>(
      runtime::exportMemory(device, addressOf(pointer), IpcHandle::Kind::Memory));
}

void ipcOpenMemHandle(Device& device, void** pointer, IpcBytes handle, u32 flags) {
  require(pointer != nullptr && flags == kIpcLazyPeerAccess);
  *pointer = pointerTo(device.imports().open(
      std::bit_cast<IpcHandle>(handle), IpcHandle::Kind::Memory, device.memory().permissions()));
}

void ipcCloseMemHandle(Device& device, void* pointer) {
  const runtime::Allocation allocation = allocationFrom(device, pointer);
  require(allocation.origin == runtime::Origin::Imported);
  Device& home = device.system().contextOf(*allocation.home);
  home.drain();
  home.imports().close(allocation.base);
}

void ipcGetEventHandle(Device& device, IpcBytes* handle, Handle event) {
  const auto found = device.system().events().at(event);
  require(found->shared() != nullptr, Status::InvalidResourceHandle);
  deref(handle) = std::bit_cast<IpcBytes>(found->shared()->handle());
}

void ipcOpenEventHandle(Device& device, Handle* event, IpcBytes handle) {
  require(event != nullptr);
  const auto opened = std::make_shared<runtime::Event>(
      device, false, std::make_shared<runtime::SharedEvent>(std::bit_cast<IpcHandle>(handle)));
  *event = device.system().events().add(opened, opened->handle());
}

void memPoolExportToShareableHandle(Device& device, int* file, Handle pool, ShareableType type,
                                    u32 flags) {
  require(file != nullptr && type == ShareableType::FileDescriptor && flags == 0);
  *file = runtime::exportPool(*device.system().pools().at(pool));
}

void memPoolImportFromShareableHandle(Device& device, Handle* pool, void* file, ShareableType type,
                                      u32 flags) {
  require(pool != nullptr && type == ShareableType::FileDescriptor && flags == 0);
  *pool = runtime::importPool(device.system(), static_cast<int>(addressOf(file)))->handle();
}

void memPoolExportPointer(Device& device, IpcBytes* handle, void* pointer) {
  require(handle != nullptr);
  *handle = std::bit_cast<IpcBytes>(
      runtime::exportMemory(device, addressOf(pointer), IpcHandle::Kind::PoolMemory));
}

void memPoolImportPointer(Device& device, void** pointer, Handle pool, const IpcBytes* handle) {
  const auto found = device.system().pools().at(pool);
  require(pointer != nullptr && found->properties().sharing == MemoryPool::Sharing::Imported);
  const auto exported = std::bit_cast<IpcHandle>(deref(handle));
  require(exported.pool == found->properties().source);
  *pointer = pointerTo(
      found->home().imports().open(exported, IpcHandle::Kind::PoolMemory, found->permissions()));
}

}  // namespace margay::shim
