// The functions behind the runtime API's entry points, grouped by the file that defines them.
#pragma once

#include <type_traits>

#include "cuda_shim/common/memory/abi.h"
#include "cuda_shim/common/texture/abi.h"
#include "cuda_shim/cudart/abi.h"
#include "runtime/calls/transfer.h"
#include "runtime/device/pool.h"

namespace margay::cudart {

using runtime::Handle;
using runtime::Status;

// errors.cpp
Status getLastError();
Status peekAtLastError();
const char* getErrorName(Status status);
const char* getErrorString(Status status);

// registration.cpp. The calls pass further arguments, which say nothing that the code does not.
struct Registration;
Registration* registerFatBinary(const FatbinWrapper* wrapper);
void registerFatBinaryEnd(Registration* registration);
void unregisterFatBinary(Registration* registration);
void registerFunction(Registration* registration, const void* host, const char*, const char* name);
void registerVar(Registration* registration, const void* host, const char*, const char* name);
void registerManagedVar(Registration* registration, void** host, const char*, const char* name);
char initModule(Registration* registration);

// devices.cpp
Status giveVersion(int* into, int version);
Status driverGetVersion(int* version);
Status getDeviceCount(int* count);
Status getDevice(int* ordinal);
Status setDevice(int ordinal);
Status initDevice(int ordinal, u32 deviceFlags, u32 flags);
Status chooseDevice(int* ordinal, const void* wanted);
Status setValidDevices(const int* ordinals, int count);
Status getDeviceFlags(u32* flags);
Status setDeviceFlags(u32 flags);
Status deviceGetAttribute(int* value, int attribute, int ordinal);
Status getDeviceProperties11(void* properties, int ordinal);
Status getDeviceProperties12(DeviceProp12* properties, int ordinal);
Status getDeviceProperties13(DeviceProp13* properties, int ordinal);
Status deviceGetPCIBusId(char* text, int room, int ordinal);
Status deviceGetByPCIBusId(int* ordinal, const char* text);
Status deviceGetLimit(size_t* value, int limit);
Status deviceSetLimit(int limit, size_t value);
Status deviceGetCacheConfig(int* config);
Status deviceSetCacheConfig(int config);
Status deviceGetSharedMemConfig(int* config);
Status deviceSetSharedMemConfig(int config);
Status deviceGetStreamPriorityRange(int* least, int* greatest);
Status deviceSynchronize();
Status deviceReset();
/// For calls that speak only to a profiler or a cache.
Status acceptHint();

// allocation.cpp
Status mallocDevice(void** pointer, size_t size);
Status freeDevice(void* pointer);
Status mallocPitch(void** pointer, size_t* pitch, size_t width, size_t height);
Status malloc3D(PitchedPtr* pointer, Extent extent);
Status mallocManaged(void** pointer, size_t size, u32 flags);
Status mallocHost(void** pointer, size_t size);
Status hostAlloc(void** pointer, size_t size, u32 flags);
Status freeHost(void* pointer);
Status hostRegister(void* pointer, size_t size, u32 flags);
Status hostUnregister(void* pointer);
Status hostGetDevicePointer(void** onDevice, void* onHost, u32 flags);
Status hostGetFlags(u32* flags, void* pointer);
Status pointerGetAttributes(PointerAttributes* attributes, const void* pointer);
Status memGetInfo(size_t* free, size_t* total);

// managed.cpp
Status memAdvise(const void* pointer, size_t size, MemAdvice advice, MemLocation location);
Status memAdviseByOrdinal(const void* pointer, size_t size, MemAdvice advice, int ordinal);
Status memPrefetchAsync(const void* pointer, size_t size, MemLocation location, u32 flags,
                        StreamHandle stream);
Status memPrefetchByOrdinal(const void* pointer, size_t size, int ordinal, StreamHandle stream);
Status memPrefetchBatch(const void* const* pointers, const size_t* sizes, size_t count,
                        const MemLocation* locations, const size_t* firstUses, size_t locationCount,
                        u64 flags, StreamHandle stream);
Status memDiscardBatch(const void* const* pointers, const size_t* sizes, size_t count, u64 flags,
                       StreamHandle stream);
Status memRangeGetAttribute(void* data, size_t room, RangeAttribute attribute, const void* pointer,
                            size_t size);
Status memRangeGetAttributes(void* const* data, const size_t* rooms,
                             const RangeAttribute* attributes, size_t count, const void* pointer,
                             size_t size);
Status streamAttachMemAsync(StreamHandle stream, void* pointer, size_t size, u32 flags);

// pools.cpp
Status mallocAsync(void** pointer, size_t size, StreamHandle stream);
Status mallocFromPoolAsync(void** pointer, size_t size, Handle pool, StreamHandle stream);
Status freeAsync(void* pointer, StreamHandle stream);
Status memPoolCreate(Handle* pool, const MemPoolProps* properties);
Status memPoolDestroy(Handle pool);
Status memGetDefaultMemPool(Handle* pool, const MemLocation* location, AllocationType type);
Status memGetMemPool(Handle* pool, const MemLocation* location, AllocationType type);
Status memSetMemPool(const MemLocation* location, AllocationType type, Handle pool);
Status deviceGetDefaultMemPool(Handle* pool, int ordinal);
Status deviceGetMemPool(Handle* pool, int ordinal);
Status deviceSetMemPool(int ordinal, Handle pool);
Status memPoolTrimTo(Handle pool, size_t bytes);
Status memPoolGetAttribute(Handle pool, runtime::PoolAttribute attribute, void* value);
Status memPoolSetAttribute(Handle pool, runtime::PoolAttribute attribute, const void* value);
Status memPoolSetAccess(Handle pool, const MemAccessDesc* accesses, size_t count);
Status memPoolGetAccess(runtime::Permission* flags, Handle pool, const MemLocation* location);

// peers.cpp
Status deviceCanAccessPeer(int* can, int ordinal, int peer);
Status deviceEnablePeerAccess(int peer, u32 flags);
Status deviceDisablePeerAccess(int peer);
Status deviceGetP2PAttribute(int* value, PeerAttribute attribute, int ordinal, int peer);

// ipc.cpp
Status ipcGetMemHandle(IpcBytes* handle, void* pointer);
Status ipcOpenMemHandle(void** pointer, IpcBytes handle, u32 flags);
Status ipcCloseMemHandle(void* pointer);
Status ipcGetEventHandle(IpcBytes* handle, Handle event);
Status ipcOpenEventHandle(Handle* event, IpcBytes handle);
Status memPoolExportToShareableHandle(int* file, Handle pool, ShareableType type, u32 flags);
Status memPoolImportFromShareableHandle(Handle* pool, void* file, ShareableType type, u32 flags);
Status memPoolExportPointer(IpcBytes* handle, void* pointer);
Status memPoolImportPointer(void** pointer, Handle pool, const IpcBytes* handle);

// copies.cpp. Each serves the four entry points that Forms makes of it.
struct Order {
  StreamHandle stream;
  runtime::CallStyle style;
};
Status copy1D(Order order, void* to, const void* from, size_t size, CopyKind kind);
Status copy2D(Order order, void* to, size_t toPitch, const void* from, size_t fromPitch,
              size_t width, size_t height, CopyKind kind);
Status copy3D(Order order, const Memcpy3DParms* parameters);
Status copyPeer(Order order, void* to, int toOrdinal, const void* from, int fromOrdinal,
                size_t size);
Status copy3DPeer(Order order, const Memcpy3DPeerParms* parameters);
Status copyToSymbol(Order order, const void* symbol, const void* from, size_t size, size_t offset,
                    CopyKind kind);
Status copyFromSymbol(Order order, void* to, const void* symbol, size_t size, size_t offset,
                      CopyKind kind);
Status fill1D(Order order, void* to, int value, size_t size);
Status fill2D(Order order, void* to, size_t pitch, int value, size_t width, size_t height);
Status fill3D(Order order, PitchedPtr to, int value, Extent extent);

// batch_copies.cpp. A batch has only an asynchronous form.
Status copyBatch(void* const* to, const void* const* from, const size_t* sizes, size_t count,
                 const MemcpyAttributes* attributes, const size_t* firstUses, size_t attributeCount,
                 StreamHandle stream);
Status copyBatch12(void* const* to, const void* const* from, const size_t* sizes, size_t count,
                   const MemcpyAttributes* attributes, const size_t* firstUses,
                   size_t attributeCount, size_t* failed, StreamHandle stream);
Status copy3DBatch(size_t count, const Memcpy3DBatchOp* list, u64 flags, StreamHandle stream);
Status copy3DBatch12(size_t count, const Memcpy3DBatchOp* list, size_t* failed, u64 flags,
                     StreamHandle stream);

// arrays.cpp
ChannelFormatDesc createChannelDesc(int x, int y, int z, int w, ChannelKind kind);
Status mallocArray(Handle* array, const ChannelFormatDesc* channels, size_t width, size_t height,
                   u32 flags);
Status malloc3DArray(Handle* array, const ChannelFormatDesc* channels, Extent extent, u32 flags);
Status mallocMipmappedArray(Handle* mipmap, const ChannelFormatDesc* channels, Extent extent,
                            u32 levels, u32 flags);
Status getMipmappedArrayLevel(Handle* array, Handle mipmap, u32 level);
Status freeArray(Handle array);
Status freeMipmappedArray(Handle mipmap);
Status arrayGetInfo(ChannelFormatDesc* channels, Extent* extent, u32* flags, Handle array);
Status getChannelDesc(ChannelFormatDesc* channels, Handle array);

// array_copies.cpp. These too have the Forms of a copy.
Status copyToArray(Order order, Handle to, size_t x, size_t y, const void* from, size_t size,
                   CopyKind kind);
Status copyFromArray(Order order, void* to, Handle from, size_t x, size_t y, size_t size,
                     CopyKind kind);
Status copyArrayToArray(Order order, Handle to, size_t toX, size_t toY, Handle from, size_t fromX,
                        size_t fromY, size_t size, CopyKind kind);
Status copy2DToArray(Order order, Handle to, size_t x, size_t y, const void* from, size_t pitch,
                     size_t width, size_t height, CopyKind kind);
Status copy2DFromArray(Order order, void* to, size_t pitch, Handle from, size_t x, size_t y,
                       size_t width, size_t height, CopyKind kind);
Status copy2DArrayToArray(Order order, Handle to, size_t toX, size_t toY, Handle from, size_t fromX,
                          size_t fromY, size_t width, size_t height, CopyKind kind);

// textures.cpp
template <Abi>
Status createTextureObject(u64* object, const ResourceDesc* resource, const TextureDesc* sampling,
                           const ResourceViewDesc* view);
Status createSurfaceObject(u64* object, const ResourceDesc* resource);
Status destroyTextureObject(u64 object);
Status destroySurfaceObject(u64 object);
Status getTextureObjectResourceDesc(ResourceDesc* resource, u64 object);
Status getTextureObjectTextureDesc(TextureDesc* sampling, u64 object);
Status getTextureObjectResourceViewDesc(ResourceViewDesc* view, u64 object);
Status getSurfaceObjectResourceDesc(ResourceDesc* resource, u64 object);
Status deviceGetTexture1DLinearMaxWidth(size_t* texels, const ChannelFormatDesc* channels,
                                        int ordinal);

// streams.cpp
Status streamCreate(StreamHandle* stream);
Status streamCreateWithFlags(StreamHandle* stream, u32 flags);
Status streamCreateWithPriority(StreamHandle* stream, u32 flags, int priority);
Status streamDestroy(StreamHandle stream);
Status streamSynchronize(StreamHandle stream);
Status streamQuery(StreamHandle stream);
Status streamWaitEvent(StreamHandle stream, Handle event, u32 flags);
Status streamGetFlags(StreamHandle stream, u32* flags);
Status streamGetPriority(StreamHandle stream, int* priority);
Status streamGetId(StreamHandle stream, u64* id);
Status streamGetDevice(StreamHandle stream, int* ordinal);
Status streamAddCallback(StreamHandle stream, void (*callback)(StreamHandle, Status, void*),
                         void* data, u32 flags);
Status launchHostFunc(StreamHandle stream, void (*function)(void*), void* data);
Status launchHostFuncWithMode(StreamHandle stream, void (*function)(void*), void* data, u32 mode);
Status eventCreate(Handle* event);
Status eventCreateWithFlags(Handle* event, u32 flags);
Status eventDestroy(Handle event);
Status eventRecord(Handle event, StreamHandle stream);
Status eventRecordWithFlags(Handle event, StreamHandle stream, u32 flags);
Status eventQuery(Handle event);
Status eventSynchronize(Handle event);
Status eventElapsedTime(float* milliseconds, Handle start, Handle end);

// launch_attributes.cpp
Status streamGetAttribute(StreamHandle stream, LaunchAttributeId id, LaunchAttributeValue* value);
Status streamSetAttribute(StreamHandle stream, LaunchAttributeId id,
                          const LaunchAttributeValue* value);
Status streamCopyAttributes(StreamHandle to, StreamHandle from);

// launches.cpp. A `kernel` is a registered host function, or a handle from a library.
Status launch(Abi abi, const LaunchConfig* config, const void* kernel, void** arguments,
              void** extra = nullptr);
u32 pushCallConfiguration(Dim3 grid, Dim3 block, size_t shared, StreamHandle stream);
Status popCallConfiguration(Dim3* grid, Dim3* block, size_t* shared, StreamHandle* stream);
template <Abi>
Status launchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, size_t shared,
                    StreamHandle stream);
template <Abi>
Status launchCooperativeKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments,
                               size_t shared, StreamHandle stream);
template <Abi>
Status launchKernelEx(const LaunchConfig* config, const void* kernel, void** arguments);
template <Abi>
Status launchKernelExPerThread(const LaunchConfig* config, const void* kernel, void** arguments);
Status occupancyMaxActiveClusters(int* clusters, const void* kernel, const LaunchConfig* config);
Status occupancyMaxPotentialClusterSize(int* size, const void* kernel, const LaunchConfig* config);

// kernels.cpp
Status getKernel(const void** handle, const void* kernel);
Status getFuncBySymbol(const void** function, const void* kernel);
Status funcGetAttributes(FuncAttributes* attributes, const void* kernel);
Status funcSetAttribute(const void* kernel, FuncAttribute attribute, int value);
Status kernelSetAttributeForDevice(const void* kernel, FuncAttribute attribute, int value,
                                   int ordinal);
Status funcSetCacheConfig(const void* kernel, int config);
Status funcSetSharedMemConfig(const void* kernel, int config);
Status funcGetName(const char** name, const void* kernel);
Status funcGetParamInfo(const void* kernel, size_t index, size_t* offset, size_t* size);
Status occupancyMaxActiveBlocks(int* blocks, const void* kernel, int threads, size_t shared);
Status occupancyMaxActiveBlocksWithFlags(int* blocks, const void* kernel, int threads,
                                         size_t shared, u32 flags);
Status occupancyAvailableDynamicSMemPerBlock(size_t* shared, const void* kernel, int blocks,
                                             int threads);
Status getSymbolAddress(void** pointer, const void* symbol);
Status getSymbolSize(size_t* size, const void* symbol);

// libraries.cpp. The options that follow these arguments only tune NVIDIA's loader.
Status libraryLoadData(Handle* library, const void* image, const JitOption* options, void** values,
                       u32 count);
Status libraryLoadFromFile(Handle* library, const char* path, const JitOption* options,
                           void** values, u32 count);
Status libraryUnload(Handle library);
Status libraryGetKernel(const void** kernel, Handle library, const char* name);
Status libraryGetKernelCount(u32* count, Handle library);
Status libraryEnumerateKernels(const void** kernels, u32 room, Handle library);
Status libraryGetGlobal(void** pointer, size_t* size, Handle library, const char* name);
Status libraryGetManaged(void** pointer, size_t* size, Handle library, const char* name);

/// What an argument means to a program built with `--default-stream per-thread`.
template <class T>
constexpr T perThread(T argument) {
  if constexpr (std::is_same_v<T, StreamHandle>) {
    if (argument == StreamHandle::Default) return StreamHandle::PerThread;
  }
  return argument;
}

/// The `_ptsz` form of a function that takes a stream.
template <auto Function>
struct PerThread;
template <class... Args, Status (*Function)(Args...)>
struct PerThread<Function> {
  static Status call(Args... args) { return Function(perThread(args)...); }
};

/// The plain, `_ptds`, `Async` and `Async_ptsz` forms of a copy or a fill.
template <auto Function>
struct Forms;
template <class... Args, Status (*Function)(Order, Args...)>
struct Forms<Function> {
  static Status sync(Args... args) {
    return Function({StreamHandle::Legacy, runtime::CallStyle::Synchronous}, args...);
  }
  static Status syncPerThread(Args... args) {
    return Function({StreamHandle::PerThread, runtime::CallStyle::Synchronous}, args...);
  }
  static Status async(Args... args, StreamHandle stream) {
    return Function({stream, runtime::CallStyle::Asynchronous}, args...);
  }
  static Status asyncPerThread(Args... args, StreamHandle stream) {
    return async(args..., perThread(stream));
  }
};

}  // namespace margay::cudart
