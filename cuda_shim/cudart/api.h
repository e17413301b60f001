// The runtime API's boundary, and its own calls, grouped by the file that defines them.
#pragma once

#include "cuda_shim/common/boundary.h"
#include "cuda_shim/common/code/api.h"
#include "cuda_shim/common/code/registration.h"
#include "cuda_shim/common/device/api.h"
#include "cuda_shim/common/graph/api.h"
#include "cuda_shim/common/memory/api.h"
#include "cuda_shim/common/texture/api.h"
#include "cuda_shim/cudart/abi.h"

namespace margay::shim::cudart {

/// Makes a context current and active, as the runtime API does when it first needs one.
inline void takeUp(Device& context) {
  runtime::chooseDevice(&context);
  context.activate(runtime::Api::Runtime);
}

/// How this API begins a call, finds its context and fails. See common/boundary.h.
struct Api {
  /// Any call fixes the driver's place among the exit handlers.
  static void enter() { runtime::watchForExit(); }
  static Device& context() {
    Device& device = runtime::currentDevice();
    forbidInHostFunction();
    takeUp(device);
    device.check();
    return device;
  }
  /// Makes it the calling thread's last error.
  static Status fail(Status status);
};

// errors.cpp
Status peekAtLastError() noexcept;
Status getLastError() noexcept;
const char* getErrorName(Status status) noexcept;
const char* getErrorString(Status status) noexcept;

// devices.cpp
void getDevice(int* ordinal);
void setDevice(int ordinal);
void initDevice(int ordinal, u32 deviceFlags, u32 flags);
void setValidDevices(const int* ordinals, int count);
void getDeviceFlags(u32* flags);
void setDeviceFlags(u32 flags);
void deviceEnablePeerAccess(Device& device, int peer, u32 flags);
void deviceDisablePeerAccess(Device& device, int peer);
void chooseDevice(int* ordinal, const void* wanted);
void getDeviceProperties11(void* properties, int ordinal);
void getDeviceProperties12(DeviceProp12* properties, int ordinal);
void getDeviceProperties13(DeviceProp13* properties, int ordinal);
void deviceReset();

// streams.cpp
void streamCreate(Device& device, StreamHandle* stream);
void eventCreate(Device& device, Handle* event);

// memory.cpp
void malloc3D(Device& device, PitchedPtr* pointer, Extent extent);
void pointerGetAttributes(PointerAttributes* attributes, const void* pointer);

// copies.cpp. Each serves the entry points that Forms makes of it.
void copy1D(Device& device, Order order, void* to, const void* from, size_t size, CopyKind kind);
void copy2D(Device& device, Order order, void* to, size_t toPitch, const void* from,
            size_t fromPitch, size_t width, size_t height, CopyKind kind);
void copy3D(Device& device, Order order, const Memcpy3DParms* parameters);
void copyPeer(Device& device, Order order, void* to, int toOrdinal, const void* from,
              int fromOrdinal, size_t size);
void copy3DPeer(Device& device, Order order, const Memcpy3DPeerParms* parameters);
void copyToSymbol(Device& device, Order order, const void* symbol, const void* from, size_t size,
                  size_t offset, CopyKind kind);
void copyFromSymbol(Device& device, Order order, void* to, const void* symbol, size_t size,
                    size_t offset, CopyKind kind);
void fill1D(Device& device, Order order, void* to, int value, size_t size);
void fill2D(Device& device, Order order, void* to, size_t pitch, int value, size_t width,
            size_t height);
void fill3D(Device& device, Order order, PitchedPtr to, int value, Extent extent);

// array_copies.cpp. So do these.
void copyToArray(Device& device, Order order, Handle to, size_t x, size_t y, const void* from,
                 size_t size, CopyKind kind);
void copyFromArray(Device& device, Order order, void* to, Handle from, size_t x, size_t y,
                   size_t size, CopyKind kind);
void copyArrayToArray(Device& device, Order order, Handle to, size_t toX, size_t toY, Handle from,
                      size_t fromX, size_t fromY, size_t size, CopyKind kind);
void copy2DToArray(Device& device, Order order, Handle to, size_t x, size_t y, const void* from,
                   size_t pitch, size_t width, size_t height, CopyKind kind);
void copy2DFromArray(Device& device, Order order, void* to, size_t pitch, Handle from, size_t x,
                     size_t y, size_t width, size_t height, CopyKind kind);
void copy2DArrayToArray(Device& device, Order order, Handle to, size_t toX, size_t toY, Handle from,
                        size_t fromX, size_t fromY, size_t width, size_t height, CopyKind kind);

// arrays.cpp
ChannelFormatDesc createChannelDesc(int x, int y, int z, int w, ChannelKind kind) noexcept;
void mallocArray(Device& device, Handle* array, const ChannelFormatDesc* channels, size_t width,
                 size_t height, u32 flags);
void malloc3DArray(Device& device, Handle* array, const ChannelFormatDesc* channels, Extent extent,
                   u32 flags);
void mallocMipmappedArray(Device& device, Handle* mipmap, const ChannelFormatDesc* channels,
                          Extent extent, u32 levels, u32 flags);
void arrayGetInfo(Device& device, ChannelFormatDesc* channels, Extent* extent, u32* flags,
                  Handle array);
void getChannelDesc(Device& device, ChannelFormatDesc* channels, Handle array);

// textures.cpp
void createTextureObject12(Device& device, u64* object, const ResourceDesc* resource,
                           const Sampling* sampling, const ResourceViewDesc* view);
void createTextureObject(Device& device, u64* object, const ResourceDesc* resource,
                         const Sampling* sampling, const ResourceViewDesc* view);
void createSurfaceObject(Device& device, u64* object, const ResourceDesc* resource);
void getTextureObjectResourceDesc(Device& device, ResourceDesc* resource, u64 object);
void getTextureObjectTextureDesc(Device& device, Sampling* sampling, u64 object);
void getSurfaceObjectResourceDesc(Device& device, ResourceDesc* resource, u64 object);
void deviceGetTexture1DLinearMaxWidth(size_t* texels, const ChannelFormatDesc* channels,
                                      int ordinal);

// kernels.cpp
char initModule(Registration* registration) noexcept;
void funcGetAttributes(Device& device, FuncAttributes* attributes, const void* kernel);
void getKernel(const void** handle, const void* kernel);
void funcSetAttribute(Device& device, const void* kernel, FuncAttribute attribute, int value);
void kernelSetAttributeForDevice(Device& device, const void* kernel, FuncAttribute attribute,
                                 int value, int ordinal);
void getSymbolAddress(Device& device, void** pointer, const void* symbol);
void getSymbolSize(Device& device, size_t* size, const void* symbol);

// graphs.cpp
NodeParams copy3DNode(Device& device, const Memcpy3DParms* parameters);
NodeParams copy1DNode(Device& device, void* to, const void* from, size_t size, CopyKind kind);
NodeParams copyToSymbolNode(Device& device, const void* symbol, const void* from, size_t size,
                            size_t offset, CopyKind kind);
NodeParams copyFromSymbolNode(Device& device, void* to, const void* symbol, size_t size,
                              size_t offset, CopyKind kind);
AnyNode anyNode(GraphNodeParams* parameters);
void graphNodeGetType(Device& device, Handle node, runtime::NodeType* type);
void graphMemcpyNodeGetParams(Device& device, Handle node, Memcpy3DParms* parameters);
void graphKernelNodeGetParams(Device& device, Handle node, KernelNodeParams* parameters);

// cuda11.cpp
void funcGetAttributes11(Device& device, void* attributes, const void* kernel);
void createTextureObject11(Device& device, u64* object, const ResourceDesc* resource,
                           const void* sampling, const ResourceViewDesc* view);
void getTextureObjectTextureDesc11(Device& device, void* sampling, u64 object);

// launches.cpp
u32 pushCallConfiguration(Dim3 grid, Dim3 block, size_t shared, StreamHandle stream) noexcept;
Status popCallConfiguration(Dim3* grid, Dim3* block, size_t* shared, StreamHandle* stream) noexcept;
/// Fails for a bad shape with that version's code.
void launchIn(Abi abi, Device& device, const LaunchConfig& config, const void* kernel,
              void** arguments);

/// cudaLaunchKernel, cudaLaunchCooperativeKernel and cudaLaunchKernelExC.
template <Abi kAbi>
struct Launch {
  static void plain(Device& device, const void* kernel, Dim3 grid, Dim3 block, void** arguments,
                    size_t shared, StreamHandle stream) {
    launchIn(kAbi, device, {grid, block, shared, stream}, kernel, arguments);
  }
  static void cooperative(Device& device, const void* kernel, Dim3 grid, Dim3 block,
                          void** arguments, size_t shared, StreamHandle stream) {
    launchIn(kAbi, device, {grid, block, shared, stream, &kCooperative, 1}, kernel, arguments);
  }
  static void configured(Device& device, const LaunchConfig* config, const void* kernel,
                         void** arguments) {
    launchIn(kAbi, device, deref(config), kernel, arguments);
  }
  static void configuredPerThread(Device& device, const LaunchConfig* config, const void* kernel,
                                  void** arguments) {
    LaunchConfig adjusted = deref(config);
    adjusted.stream = perThread(adjusted.stream);
    launchIn(kAbi, device, adjusted, kernel, arguments);
  }
};

}  // namespace margay::shim::cudart
