// Both APIs' calls for memory, grouped by the file that defines them.
#pragma once

#include "cuda_shim/common/call.h"
#include "cuda_shim/common/memory/abi.h"
#include "runtime/device/pool.h"

namespace margay::shim {

/// The allocation that holds a pointer, and the one that starts there. Both throw
/// Status::InvalidValue.
runtime::Allocation allocationAt(Device& device, const void* pointer,
                                 std::initializer_list<runtime::MemoryKind> kinds);
runtime::Allocation allocationFrom(Device& device, const void* pointer);

// allocation.cpp
void mallocDevice(Device& device, void** pointer, size_t size);
void freeDevice(Device& device, void* pointer);
void mallocPitch(Device& device, void** pointer, size_t* pitch, size_t width, size_t height);
void mallocManaged(Device& device, void** pointer, size_t size, u32 flags);
void mallocHost(Device& device, void** pointer, size_t size);
void hostAlloc(Device& device, void** pointer, size_t size, u32 flags);
void freeHost(Device& device, void* pointer);
void hostRegister(Device& device, void* pointer, size_t size, u32 flags);
void hostUnregister(Device& device, void* pointer);
void hostGetDevicePointer(Device& device, void** onDevice, void* onHost, u32 flags);
void hostGetFlags(Device& device, u32* flags, void* pointer);
void memGetInfo(Device& device, size_t* free, size_t* total);

// managed.cpp
void memAdvise(Device& device, const void* pointer, size_t size, MemAdvice advice,
               MemLocation location);
void memAdviseByOrdinal(Device& device, const void* pointer, size_t size, MemAdvice advice,
                        int ordinal);
void memPrefetchAsync(Device& device, const void* pointer, size_t size, MemLocation location,
                      u32 flags, StreamHandle stream);
void memPrefetchByOrdinal(Device& device, const void* pointer, size_t size, int ordinal,
                          StreamHandle stream);
void memPrefetchBatch(Device& device, const void* const* pointers, const size_t* sizes,
                      size_t count, const MemLocation* locations, const size_t* firstUses,
                      size_t locationCount, u64 flags, StreamHandle stream);
void memDiscardBatch(Device& device, const void* const* pointers, const size_t* sizes, size_t count,
                     u64 flags, StreamHandle stream);
void memRangeGetAttribute(Device& device, void* data, size_t room, RangeAttribute attribute,
                          const void* pointer, size_t size);
void memRangeGetAttributes(Device& device, void* const* data, const size_t* rooms,
                           const RangeAttribute* attributes, size_t count, const void* pointer,
                           size_t size);
void streamAttachMemAsync(Device& device, StreamHandle stream, void* pointer, size_t size,
                          u32 flags);

// pools.cpp
void mallocAsync(Device& device, void** pointer, size_t size, StreamHandle stream);
void mallocFromPoolAsync(Device& device, void** pointer, size_t size, Handle pool,
                         StreamHandle stream);
void freeAsync(Device& device, void* pointer, StreamHandle stream);
void memPoolCreate(Device& device, Handle* pool, const MemPoolProps* properties);
void memPoolDestroy(Device& device, Handle pool);
void memGetDefaultMemPool(Device& device, Handle* pool, const MemLocation* location,
                          AllocationType type);
void memGetMemPool(Device& device, Handle* pool, const MemLocation* location, AllocationType type);
void memSetMemPool(Device& device, const MemLocation* location, AllocationType type, Handle pool);
void deviceGetDefaultMemPool(Device& device, Handle* pool, int ordinal);
void deviceGetMemPool(Device& device, Handle* pool, int ordinal);
void deviceSetMemPool(Device& device, int ordinal, Handle pool);
void memPoolTrimTo(Device& device, Handle pool, size_t bytes);
void memPoolGetAttribute(Device& device, Handle pool, runtime::PoolAttribute attribute,
                         void* value);
void memPoolSetAttribute(Device& device, Handle pool, runtime::PoolAttribute attribute,
                         const void* value);
void memPoolSetAccess(Device& device, Handle pool, const MemAccessDesc* accesses, size_t count);
void memPoolGetAccess(Device& device, runtime::Permission* flags, Handle pool,
                      const MemLocation* location);

// ipc.cpp
void ipcGetMemHandle(Device& device, IpcBytes* handle, void* pointer);
void ipcOpenMemHandle(Device& device, void** pointer, IpcBytes handle, u32 flags);
void ipcCloseMemHandle(Device& device, void* pointer);
void ipcGetEventHandle(Device& device, IpcBytes* handle, Handle event);
void ipcOpenEventHandle(Device& device, Handle* event, IpcBytes handle);
void memPoolExportToShareableHandle(Device& device, int* file, Handle pool, ShareableType type,
                                    u32 flags);
void memPoolImportFromShareableHandle(Device& device, Handle* pool, void* file, ShareableType type,
                                      u32 flags);
void memPoolExportPointer(Device& device, IpcBytes* handle, void* pointer);
void memPoolImportPointer(Device& device, void** pointer, Handle pool, const IpcBytes* handle);

// batch_copies.cpp. A batch has only an asynchronous form.
void copyBatch(Device& device, void* const* to, const void* const* from, const size_t* sizes,
               size_t count, const MemcpyAttributes* attributes, const size_t* firstUses,
               size_t attributeCount, StreamHandle stream);
void copyBatch12(Device& device, void* const* to, const void* const* from, const size_t* sizes,
                 size_t count, const MemcpyAttributes* attributes, const size_t* firstUses,
                 size_t attributeCount, size_t* failed, StreamHandle stream);
void copy3DBatch(Device& device, size_t count, const Memcpy3DBatchOp* list, u64 flags,
                 StreamHandle stream);
void copy3DBatch12(Device& device, size_t count, const Memcpy3DBatchOp* list, size_t* failed,
                   u64 flags, StreamHandle stream);

}  // namespace margay::shim
