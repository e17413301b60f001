// Both APIs' calls for kernels, launches and libraries, grouped by the file that defines them.
// A `kernel` is a registered host function, or the handle of a kernel or of a function.
#pragma once

#include "cuda_shim/common/call.h"
#include "cuda_shim/common/code/abi.h"

namespace margay::shim {

// kernels.cpp
void getFuncBySymbol(Device& device, const void** function, const void* kernel);
KernelAttributes attributesOf(const Device& device, const runtime::DeviceKernel& kernel,
                              const runtime::KernelSettings& settings);
void funcSetAttribute(Device& device, const void* kernel, FuncAttribute attribute, int value);
void funcSetCacheConfig(Device& device, const void* kernel, int config);
void funcSetSharedMemConfig(Device& device, const void* kernel, int config);
void funcGetName(Device& device, const char** name, const void* kernel);
void funcGetParamInfo(Device& device, const void* kernel, size_t index, size_t* offset,
                      size_t* size);
void occupancyMaxActiveBlocks(Device& device, int* blocks, const void* kernel, int threads,
                              size_t shared);
void occupancyMaxActiveBlocksWithFlags(Device& device, int* blocks, const void* kernel, int threads,
                                       size_t shared, u32 flags);
void occupancyAvailableDynamicSMemPerBlock(Device& device, size_t* shared, const void* kernel,
                                           int blocks, int threads);

// launches.cpp
void launch(Device& device, const LaunchConfig& config, const void* kernel, void** arguments,
            void** extra);
void occupancyMaxActiveClusters(Device& device, int* clusters, const void* kernel,
                                const LaunchConfig* config);
void occupancyMaxPotentialClusterSize(Device& device, int* size, const void* kernel,
                                      const LaunchConfig* config);

// launch_attributes.cpp
void streamGetAttribute(Device& device, StreamHandle stream, LaunchAttributeId id,
                        LaunchAttributeValue* value);
void streamSetAttribute(Device& device, StreamHandle stream, LaunchAttributeId id,
                        const LaunchAttributeValue* value);
void streamCopyAttributes(Device& device, StreamHandle to, StreamHandle from);

// libraries.cpp. The options that follow a load's arguments only tune NVIDIA's loader.
void libraryLoadData(Device& device, Handle* library, const void* image, const JitOption* options,
                     void** values, u32 count);
void libraryLoadFromFile(Device& device, Handle* library, const char* path,
                         const JitOption* options, void** values, u32 count);
void libraryUnload(Handle library);
void libraryGetKernel(Device& device, const void** kernel, Handle library, const char* name);
void libraryGetKernelCount(Device& device, u32* count, Handle library);
void libraryEnumerateKernels(Device& device, const void** kernels, u32 room, Handle library);
void libraryGetGlobal(Device& device, void** pointer, size_t* size, Handle library,
                      const char* name);
void libraryGetManaged(Device& device, void** pointer, size_t* size, Handle library,
                       const char* name);

}  // namespace margay::shim
