// Compiles only if Margay's declarations of the runtime API agree with the toolkit's headers.
#include <cuda_runtime_api.h>
#include <fatbinary_section.h>

#include "cuda_shim/common/code/abi.h"
#include "cuda_shim/cudart/abi.h"
#include "runtime/device/device.h"
#include "tests/cuda_shim/abi/same.h"

namespace margay::shim::cudart {

#if CUDART_VERSION >= 13000
#define MARGAY_CUDA_MAJOR 13
using DeviceProp = DeviceProp13;
#else
#define MARGAY_CUDA_MAJOR 12
using DeviceProp = DeviceProp12;
#endif

#define MARGAY_PROPERTY(type, name, ...) SAME_MEMBER(DeviceProp, cudaDeviceProp, name);
#include "cuda_shim/cudart/properties.inc"
static_assert(sizeof(DeviceProp) == sizeof(cudaDeviceProp));

SAME_MEMBER(DeviceIdentity, cudaDeviceProp, name);
SAME_MEMBER(DeviceIdentity, cudaDeviceProp, uuid);
SAME_MEMBER(DeviceIdentity, cudaDeviceProp, luid);
SAME_MEMBER(DeviceIdentity, cudaDeviceProp, luidDeviceNodeMask);
SAME_MEMBER(DeviceIdentity, cudaDeviceProp, totalGlobalMem);

static_assert(sizeof(MemLocation) == sizeof(cudaMemLocation));
SAME_MEMBER(MemLocation, cudaMemLocation, type);
SAME_MEMBER(MemLocation, cudaMemLocation, id);

static_assert(sizeof(Extent) == sizeof(cudaExtent));
SAME_MEMBER(Extent, cudaExtent, width);
SAME_MEMBER(Extent, cudaExtent, height);
SAME_MEMBER(Extent, cudaExtent, depth);

static_assert(sizeof(Pos) == sizeof(cudaPos));
SAME_MEMBER(Pos, cudaPos, x);
SAME_MEMBER(Pos, cudaPos, y);
SAME_MEMBER(Pos, cudaPos, z);

static_assert(sizeof(PitchedPtr) == sizeof(cudaPitchedPtr));
SAME_MEMBER(PitchedPtr, cudaPitchedPtr, ptr);
SAME_MEMBER(PitchedPtr, cudaPitchedPtr, pitch);
SAME_MEMBER(PitchedPtr, cudaPitchedPtr, xsize);
SAME_MEMBER(PitchedPtr, cudaPitchedPtr, ysize);

static_assert(sizeof(Memcpy3DParms) == sizeof(cudaMemcpy3DParms));
SAME_MEMBER(Memcpy3DParms, cudaMemcpy3DParms, srcArray);
SAME_MEMBER(Memcpy3DParms, cudaMemcpy3DParms, srcPos);
SAME_MEMBER(Memcpy3DParms, cudaMemcpy3DParms, srcPtr);
SAME_MEMBER(Memcpy3DParms, cudaMemcpy3DParms, dstArray);
SAME_MEMBER(Memcpy3DParms, cudaMemcpy3DParms, dstPos);
SAME_MEMBER(Memcpy3DParms, cudaMemcpy3DParms, dstPtr);
SAME_MEMBER(Memcpy3DParms, cudaMemcpy3DParms, extent);
SAME_MEMBER(Memcpy3DParms, cudaMemcpy3DParms, kind);

SAME_MEMBER(PointerAttributes, cudaPointerAttributes, type);
SAME_MEMBER(PointerAttributes, cudaPointerAttributes, device);
SAME_MEMBER(PointerAttributes, cudaPointerAttributes, devicePointer);
SAME_MEMBER(PointerAttributes, cudaPointerAttributes, hostPointer);

static_assert(sizeof(FuncAttributes) == sizeof(cudaFuncAttributes));
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, sharedSizeBytes);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, constSizeBytes);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, localSizeBytes);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, maxThreadsPerBlock);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, numRegs);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, ptxVersion);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, binaryVersion);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, cacheModeCA);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, maxDynamicSharedSizeBytes);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, preferredShmemCarveout);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, clusterDimMustBeSet);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, requiredClusterWidth);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, requiredClusterHeight);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, requiredClusterDepth);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, clusterSchedulingPolicyPreference);
SAME_MEMBER(FuncAttributes, cudaFuncAttributes, nonPortableClusterSizeAllowed);

static_assert(sizeof(LaunchAttribute) == sizeof(cudaLaunchAttribute));
SAME_MEMBER(LaunchAttribute, cudaLaunchAttribute, id);
SAME_MEMBER(LaunchAttribute, cudaLaunchAttribute, val);

static_assert(sizeof(LaunchConfig) == sizeof(cudaLaunchConfig_t));
SAME_MEMBER(LaunchConfig, cudaLaunchConfig_t, gridDim);
SAME_MEMBER(LaunchConfig, cudaLaunchConfig_t, blockDim);
SAME_MEMBER(LaunchConfig, cudaLaunchConfig_t, dynamicSmemBytes);
SAME_MEMBER(LaunchConfig, cudaLaunchConfig_t, stream);
SAME_MEMBER(LaunchConfig, cudaLaunchConfig_t, attrs);
SAME_MEMBER(LaunchConfig, cudaLaunchConfig_t, numAttrs);

static_assert(sizeof(FatbinWrapper) == sizeof(__fatBinC_Wrapper_t));
SAME_MEMBER(FatbinWrapper, __fatBinC_Wrapper_t, magic);
SAME_MEMBER(FatbinWrapper, __fatBinC_Wrapper_t, version);
SAME_MEMBER(FatbinWrapper, __fatBinC_Wrapper_t, data);

SAME_VALUE(CopyKind::HostToHost, cudaMemcpyHostToHost);
SAME_VALUE(CopyKind::HostToDevice, cudaMemcpyHostToDevice);
SAME_VALUE(CopyKind::DeviceToHost, cudaMemcpyDeviceToHost);
SAME_VALUE(CopyKind::DeviceToDevice, cudaMemcpyDeviceToDevice);
SAME_VALUE(CopyKind::Default, cudaMemcpyDefault);

SAME_VALUE(MemoryType::Unregistered, cudaMemoryTypeUnregistered);
SAME_VALUE(MemoryType::Host, cudaMemoryTypeHost);
SAME_VALUE(MemoryType::Device, cudaMemoryTypeDevice);
SAME_VALUE(MemoryType::Managed, cudaMemoryTypeManaged);

SAME_VALUE(LocationType::Device, cudaMemLocationTypeDevice);
SAME_VALUE(LocationType::Host, cudaMemLocationTypeHost);
SAME_VALUE(LocationType::HostNuma, cudaMemLocationTypeHostNuma);
SAME_VALUE(LocationType::HostNumaCurrent, cudaMemLocationTypeHostNumaCurrent);

SAME_VALUE(FuncAttribute::MaxDynamicSharedMemorySize, cudaFuncAttributeMaxDynamicSharedMemorySize);
SAME_VALUE(FuncAttribute::PreferredSharedMemoryCarveout,
           cudaFuncAttributePreferredSharedMemoryCarveout);
SAME_VALUE(FuncAttribute::RequiredClusterWidth, cudaFuncAttributeRequiredClusterWidth);
SAME_VALUE(FuncAttribute::RequiredClusterHeight, cudaFuncAttributeRequiredClusterHeight);
SAME_VALUE(FuncAttribute::RequiredClusterDepth, cudaFuncAttributeRequiredClusterDepth);
SAME_VALUE(FuncAttribute::NonPortableClusterSizeAllowed,
           cudaFuncAttributeNonPortableClusterSizeAllowed);
SAME_VALUE(FuncAttribute::ClusterSchedulingPolicyPreference,
           cudaFuncAttributeClusterSchedulingPolicyPreference);

SAME_VALUE(LaunchAttributeId::Ignore, cudaLaunchAttributeIgnore);
SAME_VALUE(LaunchAttributeId::AccessPolicyWindow, cudaLaunchAttributeAccessPolicyWindow);
SAME_VALUE(LaunchAttributeId::Cooperative, cudaLaunchAttributeCooperative);
SAME_VALUE(LaunchAttributeId::SynchronizationPolicy, cudaLaunchAttributeSynchronizationPolicy);
SAME_VALUE(LaunchAttributeId::ClusterDimension, cudaLaunchAttributeClusterDimension);
SAME_VALUE(LaunchAttributeId::ClusterSchedulingPolicyPreference,
           cudaLaunchAttributeClusterSchedulingPolicyPreference);
SAME_VALUE(LaunchAttributeId::ProgrammaticStreamSerialization,
           cudaLaunchAttributeProgrammaticStreamSerialization);
SAME_VALUE(LaunchAttributeId::ProgrammaticEvent, cudaLaunchAttributeProgrammaticEvent);
SAME_VALUE(LaunchAttributeId::Priority, cudaLaunchAttributePriority);
SAME_VALUE(LaunchAttributeId::MemSyncDomainMap, cudaLaunchAttributeMemSyncDomainMap);
SAME_VALUE(LaunchAttributeId::MemSyncDomain, cudaLaunchAttributeMemSyncDomain);
SAME_VALUE(LaunchAttributeId::LaunchCompletionEvent, cudaLaunchAttributeLaunchCompletionEvent);
SAME_VALUE(LaunchAttributeId::DeviceUpdatableKernelNode,
           cudaLaunchAttributeDeviceUpdatableKernelNode);
SAME_VALUE(LaunchAttributeId::PreferredSharedMemoryCarveout,
           cudaLaunchAttributePreferredSharedMemoryCarveout);

SAME_VALUE(runtime::Limit::StackSize, cudaLimitStackSize);
SAME_VALUE(runtime::Limit::PrintfFifoSize, cudaLimitPrintfFifoSize);
SAME_VALUE(runtime::Limit::MallocHeapSize, cudaLimitMallocHeapSize);
SAME_VALUE(runtime::Limit::DevRuntimeSyncDepth, cudaLimitDevRuntimeSyncDepth);
SAME_VALUE(runtime::Limit::DevRuntimePendingLaunchCount, cudaLimitDevRuntimePendingLaunchCount);
SAME_VALUE(runtime::Limit::MaxL2FetchGranularity, cudaLimitMaxL2FetchGranularity);
SAME_VALUE(runtime::Limit::PersistingL2CacheSize, cudaLimitPersistingL2CacheSize);

SAME_VALUE(kStreamNonBlocking, cudaStreamNonBlocking);
SAME_VALUE(kEventBlockingSync, cudaEventBlockingSync);
SAME_VALUE(kEventDisableTiming, cudaEventDisableTiming);
SAME_VALUE(kEventInterprocess, cudaEventInterprocess);
SAME_VALUE(kHostAllocMapped, cudaHostAllocMapped);
SAME_VALUE(kHostRegisterReadOnly, cudaHostRegisterReadOnly);
SAME_VALUE(kMemAttachGlobal, cudaMemAttachGlobal);
SAME_VALUE(kMemAttachHost, cudaMemAttachHost);
SAME_VALUE(kMemAttachSingle, cudaMemAttachSingle);
SAME_VALUE(kDeviceMask, cudaDeviceMask);
SAME_VALUE(kDeviceScheduleMask, cudaDeviceScheduleMask);
SAME_VALUE(kDeviceMapHost, cudaDeviceMapHost);
SAME_VALUE(kInitDeviceFlagsAreValid, cudaInitDeviceFlagsAreValid);
SAME_VALUE(kCpuDeviceId, cudaCpuDeviceId);
SAME_VALUE(kInvalidDeviceId, cudaInvalidDeviceId);
SAME_VALUE(kEventExternal, cudaEventRecordExternal);
SAME_VALUE(MemAdvice::SetPreferredLocation, cudaMemAdviseSetPreferredLocation);
SAME_VALUE(MemAdvice::SetAccessedBy, cudaMemAdviseSetAccessedBy);
SAME_VALUE(MemAdvice::UnsetAccessedBy, cudaMemAdviseUnsetAccessedBy);
SAME_VALUE(kLastCacheConfig, cudaFuncCachePreferEqual);
SAME_VALUE(kFourByteBanks, cudaSharedMemBankSizeFourByte);
SAME_VALUE(FatbinWrapper::kMagic, FATBINC_MAGIC);
SAME_VALUE(FatbinWrapper::kLinkedVersion, FATBINC_LINK_VERSION);

static_assert(sizeof(ChannelFormatDesc) == sizeof(cudaChannelFormatDesc));
SAME_MEMBER(ChannelFormatDesc, cudaChannelFormatDesc, x);
SAME_MEMBER(ChannelFormatDesc, cudaChannelFormatDesc, y);
SAME_MEMBER(ChannelFormatDesc, cudaChannelFormatDesc, z);
SAME_MEMBER(ChannelFormatDesc, cudaChannelFormatDesc, w);
SAME_MEMBER(ChannelFormatDesc, cudaChannelFormatDesc, f);

static_assert(sizeof(Sampling) == sizeof(cudaTextureDesc));
SAME_MEMBER(Sampling, cudaTextureDesc, addressMode);
SAME_MEMBER(Sampling, cudaTextureDesc, filterMode);
SAME_MEMBER(Sampling, cudaTextureDesc, readMode);
SAME_MEMBER(Sampling, cudaTextureDesc, sRGB);
SAME_MEMBER(Sampling, cudaTextureDesc, borderColor);
SAME_MEMBER(Sampling, cudaTextureDesc, normalizedCoords);
SAME_MEMBER(Sampling, cudaTextureDesc, maxAnisotropy);
SAME_MEMBER(Sampling, cudaTextureDesc, mipmapFilterMode);
SAME_MEMBER(Sampling, cudaTextureDesc, mipmapLevelBias);
SAME_MEMBER(Sampling, cudaTextureDesc, minMipmapLevelClamp);
SAME_MEMBER(Sampling, cudaTextureDesc, maxMipmapLevelClamp);
SAME_MEMBER(Sampling, cudaTextureDesc, disableTrilinearOptimization);
SAME_MEMBER(Sampling, cudaTextureDesc, seamlessCubemap);

static_assert(sizeof(ResourceDesc) <= sizeof(cudaResourceDesc));
SAME_MEMBER(ResourceDesc, cudaResourceDesc, resType);
SAME_MEMBER(ResourceDesc, cudaResourceDesc, res.array);
SAME_MEMBER(ResourceDesc, cudaResourceDesc, res.linear.devPtr);
SAME_MEMBER(ResourceDesc, cudaResourceDesc, res.linear.desc);
SAME_MEMBER(ResourceDesc, cudaResourceDesc, res.linear.sizeInBytes);
SAME_MEMBER(ResourceDesc, cudaResourceDesc, res.pitch2D.devPtr);
SAME_MEMBER(ResourceDesc, cudaResourceDesc, res.pitch2D.desc);
SAME_MEMBER(ResourceDesc, cudaResourceDesc, res.pitch2D.width);
SAME_MEMBER(ResourceDesc, cudaResourceDesc, res.pitch2D.height);
SAME_MEMBER(ResourceDesc, cudaResourceDesc, res.pitch2D.pitchInBytes);

static_assert(sizeof(ResourceViewDesc) <= sizeof(cudaResourceViewDesc));
SAME_MEMBER(ResourceViewDesc, cudaResourceViewDesc, format);
SAME_MEMBER(ResourceViewDesc, cudaResourceViewDesc, width);
SAME_MEMBER(ResourceViewDesc, cudaResourceViewDesc, height);
SAME_MEMBER(ResourceViewDesc, cudaResourceViewDesc, depth);
SAME_MEMBER(ResourceViewDesc, cudaResourceViewDesc, firstMipmapLevel);
SAME_MEMBER(ResourceViewDesc, cudaResourceViewDesc, lastMipmapLevel);
SAME_MEMBER(ResourceViewDesc, cudaResourceViewDesc, firstLayer);
SAME_MEMBER(ResourceViewDesc, cudaResourceViewDesc, lastLayer);

SAME_VALUE(ChannelKind::Signed, cudaChannelFormatKindSigned);
SAME_VALUE(ChannelKind::Unsigned, cudaChannelFormatKindUnsigned);
SAME_VALUE(ChannelKind::Float, cudaChannelFormatKindFloat);
SAME_VALUE(ChannelKind::Nv12, cudaChannelFormatKindNV12);
SAME_VALUE(ChannelKind::UnsignedNormalized8X1, cudaChannelFormatKindUnsignedNormalized8X1);
SAME_VALUE(ChannelKind::SignedNormalized16X4, cudaChannelFormatKindSignedNormalized16X4);
SAME_VALUE(ResourceType::Array, cudaResourceTypeArray);
SAME_VALUE(ResourceType::MipmappedArray, cudaResourceTypeMipmappedArray);
SAME_VALUE(ResourceType::Linear, cudaResourceTypeLinear);
SAME_VALUE(ResourceType::Pitch2D, cudaResourceTypePitch2D);
SAME_VALUE(ViewFormat::UnsignedChar1, cudaResViewFormatUnsignedChar1);
SAME_VALUE(ViewFormat::Float4, cudaResViewFormatFloat4);
SAME_VALUE(ViewFormat::UnsignedBlockCompressed7, cudaResViewFormatUnsignedBlockCompressed7);
SAME_VALUE(texture::AddressMode::Wrap, cudaAddressModeWrap);
SAME_VALUE(texture::AddressMode::Clamp, cudaAddressModeClamp);
SAME_VALUE(texture::AddressMode::Mirror, cudaAddressModeMirror);
SAME_VALUE(texture::AddressMode::Border, cudaAddressModeBorder);
SAME_VALUE(kAddressModeBorder, cudaAddressModeBorder);
SAME_VALUE(kFilterModeLinear, cudaFilterModeLinear);
SAME_VALUE(kReadModeNormalizedFloat, cudaReadModeNormalizedFloat);
SAME_VALUE(runtime::kArrayLayered, cudaArrayLayered);
SAME_VALUE(runtime::kArraySurface, cudaArraySurfaceLoadStore);
SAME_VALUE(runtime::kArrayCubemap, cudaArrayCubemap);
SAME_VALUE(runtime::kArrayGather, cudaArrayTextureGather);
SAME_VALUE(runtime::kArraySparse, cudaArraySparse);
SAME_VALUE(runtime::kArrayDeferredMapping, cudaArrayDeferredMapping);

// Older headers lack some of these.
#if CUDART_VERSION >= 13000
SAME_VALUE(LocationType::None, cudaMemLocationTypeNone);
SAME_VALUE(LaunchAttributeId::PreferredClusterDimension,
           cudaLaunchAttributePreferredClusterDimension);
SAME_VALUE(LaunchAttributeId::NvlinkUtilCentricScheduling,
           cudaLaunchAttributeNvlinkUtilCentricScheduling);
constexpr cudaError cudaErrorSuccess = cudaSuccess;
#define MARGAY_STATUS(name, code, description) SAME_VALUE(code, cudaError##name);
#include "runtime/base/status.inc"
#endif

}  // namespace margay::shim::cudart
