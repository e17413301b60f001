// The functions behind the driver API's entry points, grouped by the file that defines them.
// Where the runtime API has a call with the same arguments, its function serves both.
#pragma once

#include "cuda_shim/common/graph/api.h"
#include "cuda_shim/driver/abi.h"

namespace margay::driver {

using cudart::Order;
using runtime::Device;
using runtime::NodeParams;
using runtime::Status;

// errors.cpp
/// The driver's code for a failure, where only the runtime API has the one given.
Status asResult(Status status);
Status getErrorName(Status status, const char** name);
Status getErrorString(Status status, const char** text);

// lookup.cpp
Status getProcAddress(const char* symbol, void** function, int version, u64 flags,
                      LookupOutcome* outcome);
Status getProcAddress11(const char* symbol, void** function, int version, u64 flags);

// devices.cpp
Status init(u32 flags);
Status deviceGet(int* device, int ordinal);
Status deviceGetName(char* text, int room, int ordinal);
Status deviceGetUuid(std::array<u8, 16>* uuid, int ordinal);
Status deviceTotalMem(size_t* bytes, int ordinal);
Status deviceComputeCapability(u32* major, u32* minor, int ordinal);
Status deviceGetProperties(DeviceProperties* properties, int ordinal);
Status deviceGetExecAffinitySupport(int* supported, int type, int ordinal);

// contexts.cpp
Status ctxCreate(Handle* context, u32 flags, int ordinal);
Status ctxCreateWithAffinity(Handle* context, const void* affinity, int count, u32 flags,
                             int ordinal);
Status ctxCreateWithParams(Handle* context, const ContextParams* params, u32 flags, int ordinal);
Status ctxDestroy(Handle context);
Status ctxAttach(Handle* context, u32 flags);
Status ctxDetach(Handle context);
Status ctxPushCurrent(Handle context);
Status ctxPopCurrent(Handle* context);
Status ctxSetCurrent(Handle context);
Status ctxGetCurrent(Handle* context);
Status ctxGetDevice(int* ordinal);
Status ctxGetDeviceOf(int* ordinal, Handle context);
Status ctxGetId(Handle context, u64* id);
Status ctxGetApiVersion(Handle context, u32* version);
Status ctxGetFlags(u32* flags);
Status ctxSetFlags(u32 flags);
Status ctxSynchronizeOf(Handle context);
Status ctxEnablePeerAccess(Handle peer, u32 flags);
Status ctxDisablePeerAccess(Handle peer);
Status primaryCtxRetain(Handle* context, int ordinal);
Status primaryCtxRelease(int ordinal);
Status primaryCtxReset(int ordinal);
Status primaryCtxGetState(int ordinal, u32* flags, int* active);
Status primaryCtxSetFlags(int ordinal, u32 flags);

// memory.cpp
Status memAlloc(void** pointer, size_t size);
Status memAllocManaged(void** pointer, size_t size, u32 flags);
Status memAllocPitch(void** pointer, size_t* pitch, size_t width, size_t height, u32 elementBytes);
Status memGetAddressRange(DevicePtr* base, size_t* size, DevicePtr address);
Status pointerGetAttribute(void* into, PointerAttribute attribute, DevicePtr address);
Status pointerGetAttributes(u32 count, const PointerAttribute* attributes, void** into,
                            DevicePtr address);
Status pointerSetAttribute(const u32* value, PointerAttribute attribute, DevicePtr address);

// virtual_memory.cpp
Status memAddressReserve(DevicePtr* base, size_t size, size_t alignment, DevicePtr wanted,
                         u64 flags);
Status memAddressFree(DevicePtr base, size_t size);
Status memGetAllocationGranularity(size_t* bytes, const AllocationProperties* properties,
                                   u32 option);
Status memCreate(Handle* handle, size_t size, const AllocationProperties* properties, u64 flags);
Status memRelease(Handle handle);
Status memRetainAllocationHandle(Handle* handle, DevicePtr address);
Status memGetAllocationProperties(AllocationProperties* properties, Handle handle);
Status memMap(DevicePtr base, size_t size, size_t offset, Handle handle, u64 flags);
Status memUnmap(DevicePtr base, size_t size);
Status memSetAccess(DevicePtr base, size_t size, const cudart::MemAccessDesc* list, size_t count);
Status memGetAccess(u64* flags, const MemLocation* location, DevicePtr address);
Status memExportToShareableHandle(int* descriptor, Handle handle, int type, u64 flags);
Status memImportFromShareableHandle(Handle* handle, intptr_t descriptor, int type);

// copies.cpp
Status copyPeer(Order order, void* to, Handle toContext, const void* from, Handle fromContext,
                size_t size);
Status copy2D(Order order, const Copy2D* copy);
Status copy3D(Order order, const Copy3D* copy);
Status copy3DPeer(Order order, const Copy3D* copy);
Status fillRows(Order order, DevicePtr to, size_t pitch, u32 value, u32 elementBytes, size_t width,
                size_t height);

template <cudart::CopyKind kKind>
Status copyLinear(Order order, void* to, const void* from, size_t size) {
  return cudart::copy1D(order, to, from, size, kKind);
}
template <cudart::CopyKind kKind>
Status copyToArray(Order order, Handle to, size_t offset, const void* from, size_t size) {
  return cudart::copy2DToArray(order, to, offset, 0, from, size, size, 1, kKind);
}
template <cudart::CopyKind kKind>
Status copyFromArray(Order order, void* to, Handle from, size_t offset, size_t size) {
  return cudart::copy2DFromArray(order, to, size, from, offset, 0, size, 1, kKind);
}
inline Status copyBetweenArrays(Order order, Handle to, size_t toOffset, Handle from,
                                size_t fromOffset, size_t size) {
  return cudart::copy2DArrayToArray(order, to, toOffset, 0, from, fromOffset, 0, size, 1,
                                    cudart::CopyKind::DeviceToDevice);
}
template <class Element>
Status fill1D(Order order, DevicePtr to, Element value, size_t count) {
  return fillRows(order, to, 0, value, sizeof value, count, 1);
}
template <class Element>
Status fill2D(Order order, DevicePtr to, size_t pitch, Element value, size_t width, size_t height) {
  return fillRows(order, to, pitch, value, sizeof value, width, height);
}

// images.cpp
Status arrayCreate(Handle* array, const ArrayDescriptor* shape);
Status array3DCreate(Handle* array, const Array3DDescriptor* shape);
Status mipmappedArrayCreate(Handle* mipmap, const Array3DDescriptor* shape, u32 levels);
Status arrayGetDescriptor(ArrayDescriptor* shape, Handle array);
Status array3DGetDescriptor(Array3DDescriptor* shape, Handle array);
Status arrayDestroy(Handle array);
Status texObjectCreate(u64* object, const ResourceDesc* resource, const TextureDesc* sampling,
                       const cudart::ResourceViewDesc* view);
Status texObjectGetResourceDesc(ResourceDesc* resource, u64 object);
Status texObjectGetTextureDesc(TextureDesc* sampling, u64 object);
Status surfObjectCreate(u64* object, const ResourceDesc* resource);
Status surfObjectGetResourceDesc(ResourceDesc* resource, u64 object);
Status deviceGetTexture1DLinearMaxWidth(size_t* texels, ArrayFormat format, u32 count, int ordinal);

// streams.cpp
Status streamBatchMemOp(StreamHandle stream, u32 count, const ValueOperation* operations,
                        u32 flags);
Status streamGetCtx(StreamHandle stream, Handle* context);
Status streamGetCtxs(StreamHandle stream, Handle* context, Handle* greenContext);

template <ValueOperationKind kKind, class Word>
Status streamValue(StreamHandle stream, DevicePtr address, Word value, u32 flags) {
  const ValueOperation operation{kKind, address, value, flags};
  return streamBatchMemOp(stream, 1, &operation, 0);
}

// modules.cpp
Status moduleLoad(Handle* module, const char* path);
Status moduleLoadData(Handle* module, const void* image);
Status moduleLoadDataEx(Handle* module, const void* image, u32 count, const JitOption* options,
                        void** values);
Status moduleUnload(Handle module);
Status moduleGetFunction(const void** function, Handle module, const char* name);
Status moduleGetLoadingMode(int* mode);
Status moduleGetFunctionCount(u32* count, Handle module);
Status moduleEnumerateFunctions(const void** functions, u32 room, Handle module);
Status moduleGetGlobal(void** pointer, size_t* size, Handle module, const char* name);
Status libraryGetModule(Handle* module, Handle library);

// linking.cpp
Status linkCreate(u32 count, const JitOption* options, void** values, Handle* link);
Status linkAddData(Handle link, JitInput kind, const char* bytes, size_t size, const char* name,
                   u32 count, const JitOption* options, void** values);
Status linkAddFile(Handle link, JitInput kind, const char* path, u32 count,
                   const JitOption* options, void** values);
Status linkComplete(Handle handle, void** image, size_t* size);
Status linkDestroy(Handle link);

// kernels.cpp
Status funcGetAttribute(int* value, u32 attribute, const void* function);
Status funcLoad(const void* function);
Status funcIsLoaded(int* loaded, const void* function);
Status funcGetModule(Handle* module, const void* function);
Status kernelGetLibrary(Handle* library, const void* kernel);
Status funcGetParamCount(const void* function, size_t* count);
Status kernelGetAttribute(int* value, u32 attribute, const void* kernel, int ordinal);
Status kernelSetAttribute(cudart::FuncAttribute attribute, int value, const void* kernel,
                          int ordinal);
Status kernelSetCacheConfig(const void* kernel, int config, int ordinal);
Status occupancyMaxPotentialBlockSize(int* grid, int* block, const void* function,
                                      size_t (*sharedFor)(int), size_t shared, int limit);
Status occupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, const void* function,
                                               size_t (*sharedFor)(int), size_t shared, int limit,
                                               u32 flags);

// launches.cpp
Status launchKernelEx(const LaunchConfig* config, const void* function, void** pointers,
                      void** extra);
Status launchKernelExPerThread(const LaunchConfig* config, const void* function, void** pointers,
                               void** extra);
Status launchKernel(const void* function, u32 gridX, u32 gridY, u32 gridZ, u32 blockX, u32 blockY,
                    u32 blockZ, u32 shared, StreamHandle stream, void** pointers, void** extra);
Status launchCooperativeKernel(const void* function, u32 gridX, u32 gridY, u32 gridZ, u32 blockX,
                               u32 blockY, u32 blockZ, u32 shared, StreamHandle stream,
                               void** pointers);
Status occupancyMaxActiveClusters(int* clusters, const void* function, const LaunchConfig* config);
Status occupancyMaxPotentialClusterSize(int* size, const void* function,
                                        const LaunchConfig* config);
Status funcSetBlockShape(const void* function, u32 x, u32 y, u32 z);
Status funcSetSharedSize(const void* function, u32 bytes);
Status paramSetSize(const void* function, u32 bytes);
Status paramSetBytes(const void* function, u32 offset, const void* bytes, u32 size);
Status launchStaged(const void* function);
Status launchGrid(const void* function, u32 width, u32 height);
Status launchGridAsync(const void* function, u32 width, u32 height, StreamHandle stream);

template <class Value>
Status paramSet(const void* function, u32 offset, Value value) {
  return paramSetBytes(function, offset, &value, sizeof value);
}

// graphs.cpp
NodeParams kernelParams(Device& current, const KernelNodeParams* parameters);
NodeParams copyParams(Device& current, const Copy3D* copy);
NodeParams copyParamsIn(Device& current, const Copy3D* copy, Handle context);
NodeParams fillParamsIn(Device& current, const cudart::MemsetParams* parameters, Handle context);
Status graphKernelNodeGetParams(Handle node, KernelNodeParams* parameters);
Status graphMemcpyNodeGetParams(Handle node, Copy3D* copy);
Status graphAddNode(Handle* node, Handle graph, const Handle* dependencies,
                    const runtime::EdgeData* data, size_t count, GraphNodeParams* parameters);
Status graphAddNodePlain(Handle* node, Handle graph, const Handle* dependencies, size_t count,
                         GraphNodeParams* parameters);
Status graphNodeSetParams(Handle node, GraphNodeParams* parameters);
Status graphExecNodeSetParams(Handle exec, Handle node, GraphNodeParams* parameters);
Status graphConditionalHandleCreate(Handle* condition, Handle graph, Handle context, u32 initial,
                                    u32 flags);

}  // namespace margay::driver
