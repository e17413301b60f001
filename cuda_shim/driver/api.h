// The driver API's boundary, and its own calls, grouped by the file that defines them.
#pragma once

#include "cuda_shim/common/boundary.h"
#include "cuda_shim/common/code/api.h"
#include "cuda_shim/common/device/api.h"
#include "cuda_shim/common/graph/api.h"
#include "cuda_shim/common/memory/api.h"
#include "cuda_shim/common/texture/api.h"
#include "cuda_shim/driver/abi.h"

namespace margay::shim::driver {

/// See common/boundary.h. This API takes up no context and keeps no last error.
struct Api {
  static void enter() {}
  static Device& context() { return usable(runtime::currentDevice()); }
  static Status fail(Status status);
};

// errors.cpp
Status getErrorName(Status status, const char** name) noexcept;
Status getErrorString(Status status, const char** text) noexcept;

// devices.cpp
void init(u32 flags);
void deviceGet(int* device, int ordinal);
void deviceGetName(char* text, int room, int ordinal);
void deviceGetUuid(std::array<u8, 16>* uuid, int ordinal);
void deviceTotalMem(size_t* bytes, int ordinal);
void deviceComputeCapability(u32* major, u32* minor, int ordinal);
void deviceGetProperties(DeviceProperties* properties, int ordinal);
void deviceGetExecAffinitySupport(int* supported, int type, int ordinal);

// contexts.cpp
void ctxCreate(Handle* context, u32 flags, int ordinal);
void ctxCreateWithAffinity(Handle* context, const void* affinity, int count, u32 flags,
                           int ordinal);
void ctxCreateWithParams(Handle* context, const ContextParams* params, u32 flags, int ordinal);
void ctxDestroy(Handle context);
void ctxAttach(Handle* context, u32 flags);
void ctxDetach(Handle context);
void ctxPushCurrent(Handle context);
void ctxPopCurrent(Handle* context);
void ctxSetCurrent(Handle context);
void ctxGetCurrent(Handle* context);
void ctxGetDevice(int* ordinal);
void ctxGetDeviceOf(int* ordinal, Handle context);
void ctxGetId(Handle context, u64* id);
void ctxGetApiVersion(Handle context, u32* version);
void ctxGetFlags(u32* flags);
void ctxSetFlags(u32 flags);
void ctxSynchronizeOf(Handle context);
void ctxEnablePeerAccess(Device& device, Handle peer, u32 flags);
void ctxDisablePeerAccess(Device& device, Handle peer);
void primaryCtxRetain(Handle* context, int ordinal);
void primaryCtxRelease(int ordinal);
void primaryCtxReset(int ordinal);
void primaryCtxGetState(int ordinal, u32* flags, int* active);
void primaryCtxSetFlags(int ordinal, u32 flags);

// memory.cpp
void memAlloc(void** pointer, size_t size);
void memAllocManaged(void** pointer, size_t size, u32 flags);
void memAllocPitch(void** pointer, size_t* pitch, size_t width, size_t height, u32 elementBytes);
void memGetAddressRange(DevicePtr* base, size_t* size, DevicePtr address);
void pointerGetAttribute(void* into, PointerAttribute attribute, DevicePtr address);
void pointerGetAttributes(u32 count, const PointerAttribute* attributes, void** into,
                          DevicePtr address);
void pointerSetAttribute(const u32* value, PointerAttribute attribute, DevicePtr address);

// virtual_memory.cpp
void memAddressReserve(DevicePtr* base, size_t size, size_t alignment, DevicePtr wanted, u64 flags);
void memAddressFree(DevicePtr base, size_t size);
void memGetAllocationGranularity(size_t* bytes, const AllocationProperties* properties, u32 option);
void memCreate(Handle* handle, size_t size, const AllocationProperties* properties, u64 flags);
void memRelease(Handle handle);
void memRetainAllocationHandle(Handle* handle, DevicePtr address);
void memGetAllocationProperties(AllocationProperties* properties, Handle handle);
void memMap(DevicePtr base, size_t size, size_t offset, Handle handle, u64 flags);
void memUnmap(DevicePtr base, size_t size);
void memSetAccess(DevicePtr base, size_t size, const MemAccessDesc* list, size_t count);
void memGetAccess(u64* flags, const MemLocation* location, DevicePtr address);
void memExportToShareableHandle(int* descriptor, Handle handle, int type, u64 flags);
void memImportFromShareableHandle(Handle* handle, intptr_t descriptor, int type);

// copies.cpp
/// A copy of nothing succeeds, whatever its other arguments are.
void copyLinear(Device& device, Order order, runtime::Pitched to, runtime::Pitched from,
                size_t size);
runtime::Pitched rowOfArray(Device& device, Handle array, size_t offset, size_t size);
void copyBetweenArrays(Device& device, Order order, Handle to, size_t toOffset, Handle from,
                       size_t fromOffset, size_t size);
void copyPeer(Device& device, Order order, DevicePtr to, Handle toContext, DevicePtr from,
              Handle fromContext, size_t size);
void copy2D(Device& device, Order order, const Copy2D* copy);
void copy3D(Device& device, Order order, const Copy3D* copy);
void copy3DPeer(Device& device, Order order, const Copy3D* copy);
void fillRows(Device& device, Order order, DevicePtr to, size_t pitch, u32 value, u32 elementBytes,
              size_t width, size_t height);

template <Side kTo, Side kFrom>
void copy1D(Device& device, Order order, DevicePtr to, DevicePtr from, size_t size) {
  copyLinear(device, order, {to, 0, 0, kTo}, {from, 0, 0, kFrom}, size);
}
template <Side kFrom>
void copyToArray(Device& device, Order order, Handle to, size_t offset, DevicePtr from,
                 size_t size) {
  copyLinear(device, order, rowOfArray(device, to, offset, size), {from, size, 0, kFrom}, size);
}
template <Side kTo>
void copyFromArray(Device& device, Order order, DevicePtr to, Handle from, size_t offset,
                   size_t size) {
  copyLinear(device, order, {to, size, 0, kTo}, rowOfArray(device, from, offset, size), size);
}
template <class Element>
void fill1D(Device& device, Order order, DevicePtr to, Element value, size_t count) {
  fillRows(device, order, to, 0, value, sizeof value, count, 1);
}
template <class Element>
void fill2D(Device& device, Order order, DevicePtr to, size_t pitch, Element value, size_t width,
            size_t height) {
  fillRows(device, order, to, pitch, value, sizeof value, width, height);
}

// textures.cpp
void arrayCreate(Handle* array, const ArrayDescriptor* shape);
void array3DCreate(Handle* array, const Array3DDescriptor* descriptor);
void mipmappedArrayCreate(Handle* mipmap, const Array3DDescriptor* descriptor, u32 levels);
void arrayGetDescriptor(Device& device, ArrayDescriptor* descriptor, Handle array);
void array3DGetDescriptor(Array3DDescriptor* descriptor, Handle array);
void arrayDestroy(Handle array);
void texObjectCreate(u64* object, const ResourceDesc* resource, const TextureDesc* sampling,
                     const ResourceViewDesc* view);
void texObjectGetResourceDesc(Device& device, ResourceDesc* resource, u64 object);
void texObjectGetTextureDesc(Device& device, TextureDesc* sampling, u64 object);
void surfObjectCreate(u64* object, const ResourceDesc* resource);
void surfObjectGetResourceDesc(Device& device, ResourceDesc* resource, u64 object);
void deviceGetTexture1DLinearMaxWidth(size_t* texels, ArrayFormat format, u32 count, int ordinal);

// streams.cpp
void streamBatchMemOp(Device& current, StreamHandle stream, u32 count,
                      const ValueOperation* operations, u32 flags);
void streamGetCtx(StreamHandle stream, Handle* context);
void streamGetCtxs(StreamHandle stream, Handle* context, Handle* greenContext);

template <ValueOperationKind kKind, class Word>
void streamValue(Device& device, StreamHandle stream, DevicePtr address, Word value, u32 flags) {
  const ValueOperation operation{kKind, address, value, flags};
  streamBatchMemOp(device, stream, 1, &operation, 0);
}

// modules.cpp
void moduleLoad(Device& device, Handle* module, const char* path);
void moduleLoadData(Device& device, Handle* module, const void* image);
void moduleLoadDataEx(Device& device, Handle* module, const void* image, u32 count,
                      const JitOption* options, void** values);
void moduleUnload(Handle module);
void moduleGetFunction(Device& device, const void** function, Handle module, const char* name);
void moduleGetFunctionCount(Device& device, u32* count, Handle module);
void moduleEnumerateFunctions(Device& device, const void** functions, u32 room, Handle module);
void moduleGetGlobal(Device& device, void** pointer, size_t* size, Handle module, const char* name);
void moduleGetLoadingMode(int* mode);
void libraryGetModule(Device& device, Handle* module, Handle library);

// linking.cpp
void linkCreate(Device& device, u32 count, const JitOption* options, void** values, Handle* link);
void linkAddData(Handle link, JitInput kind, const char* bytes, size_t size, const char* name,
                 u32 count, const JitOption* options, void** values);
void linkAddFile(Handle link, JitInput kind, const char* path, u32 count, const JitOption* options,
                 void** values);
void linkComplete(Handle handle, void** image, size_t* size);
void linkDestroy(Handle link);

// kernels.cpp
void funcGetAttribute(Device& device, int* value, u32 attribute, const void* function);
void funcLoad(Device& device, const void* function);
void funcIsLoaded(Device& device, int* loaded, const void* function);
void funcGetModule(Handle* module, const void* function);
void kernelGetLibrary(Handle* library, const void* kernel);
void funcGetParamCount(Device& device, const void* function, size_t* count);
void kernelGetAttribute(int* value, u32 attribute, const void* kernel, int ordinal);
void kernelSetAttribute(FuncAttribute attribute, int value, const void* kernel, int ordinal);
void kernelSetCacheConfig(const void* kernel, int config, int ordinal);
void occupancyMaxPotentialBlockSize(Device& device, int* grid, int* block, const void* function,
                                    size_t (*sharedFor)(int), size_t shared, int limit);
void occupancyMaxPotentialBlockSizeWithFlags(Device& device, int* grid, int* block,
                                             const void* function, size_t (*sharedFor)(int),
                                             size_t shared, int limit, u32 flags);

// launches.cpp
void launchKernelEx(const LaunchConfig* config, const void* function, void** pointers,
                    void** extra);
void launchKernelExPerThread(const LaunchConfig* config, const void* function, void** pointers,
                             void** extra);
void launchKernel(const void* function, u32 gridX, u32 gridY, u32 gridZ, u32 blockX, u32 blockY,
                  u32 blockZ, u32 shared, StreamHandle stream, void** pointers, void** extra);
void launchCooperativeKernel(const void* function, u32 gridX, u32 gridY, u32 gridZ, u32 blockX,
                             u32 blockY, u32 blockZ, u32 shared, StreamHandle stream,
                             void** pointers);
void occupancyMaxActiveClusters(int* clusters, const void* function, const LaunchConfig* config);
void occupancyMaxPotentialClusterSize(int* size, const void* function, const LaunchConfig* config);
void funcSetBlockShape(Device& device, const void* function, u32 x, u32 y, u32 z);
void funcSetSharedSize(Device& device, const void* function, u32 bytes);
void paramSetSize(Device& device, const void* function, u32 bytes);
void paramSetBytes(Device& device, const void* function, u32 offset, const void* bytes, u32 size);
void launchStaged(Device& device, const void* function);
void launchGrid(Device& device, const void* function, u32 width, u32 height);
void launchGridAsync(Device& device, const void* function, u32 width, u32 height,
                     StreamHandle stream);

template <class Value>
void paramSet(Device& device, const void* function, u32 offset, Value value) {
  paramSetBytes(device, function, offset, &value, sizeof value);
}

// tensor_maps.cpp
void tensorMapEncodeTiled(Device& device, void* into, u32 type, u32 rank, const void* address,
                          const u64* sizes, const u64* strides, const u32* box, const u32* steps,
                          u32 interleave, u32 swizzle, u32 promotion, u32 fill);
void tensorMapEncodeIm2col(Device& device, void* into, u32 type, u32 rank, const void* address,
                           const u64* sizes, const u64* strides, const int* lower, const int* upper,
                           u32 channels, u32 pixels, const u32* steps, u32 interleave, u32 swizzle,
                           u32 promotion, u32 fill);
void tensorMapEncodeIm2colWide(Device& device, void* into, u32 type, u32 rank, const void* address,
                               const u64* sizes, const u64* strides, int lower, int upper,
                               u32 channels, u32 pixels, const u32* steps, u32 interleave, u32 mode,
                               u32 swizzle, u32 promotion, u32 fill);
void tensorMapReplaceAddress(Device& device, void* place, const void* address);

// graphs.cpp
NodeParams kernelNode(Device& current, const KernelNodeParams* parameters);
NodeParams copy3DNode(Device& device, const Copy3D* copy);
NodeParams copy3DNodeIn(Device& current, const Copy3D* copy, Handle context);
NodeParams fillNodeIn(Device& current, const MemsetParams* parameters, Handle context);
AnyNode anyNode(GraphNodeParams* parameters);
void graphKernelNodeGetParams(Handle node, KernelNodeParams* parameters);
void graphMemcpyNodeGetParams(Device& device, Handle node, Copy3D* copy);
void graphConditionalHandleCreate(Handle* condition, Handle graph, Handle context, u32 initial,
                                  u32 flags);

}  // namespace margay::shim::driver
