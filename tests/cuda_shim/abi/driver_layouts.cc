// Compiles only if Margay's declarations of the driver API agree with the toolkit's headers.
#include <cuda.h>

#include "cuda_shim/driver/abi.h"
#include "tests/cuda_shim/abi/same.h"

namespace margay::shim::driver {

#if CUDA_VERSION >= 13000
#define MARGAY_RESULT(name, code) SAME_VALUE(code, CUDA_ERROR_##name);
#include "cuda_shim/driver/results.inc"
SAME_VALUE(PointerAttribute::IsDecompressCapable, CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE);
#endif

SAME_SIZE(DeviceProperties, CUdevprop);
SAME_MEMBER(ContextParams, CUctxCreateParams, cigParams);
SAME_VALUE(MemoryType::Unified, CU_MEMORYTYPE_UNIFIED);
SAME_VALUE(PointerAttribute::Pool, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE);
SAME_VALUE(JitOption::ErrorLogSize, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
SAME_VALUE(JitOption::Target, CU_JIT_TARGET);
SAME_VALUE(JitOption::FallbackStrategy, CU_JIT_FALLBACK_STRATEGY);
SAME_VALUE(JitOption::CacheMode, CU_JIT_CACHE_MODE);
SAME_VALUE(JitOption::OverrideDirectiveValues, CU_JIT_OVERRIDE_DIRECTIVE_VALUES);
SAME_VALUE(JitOption::GlobalSymbolCount, CU_JIT_GLOBAL_SYMBOL_COUNT);
SAME_VALUE(JitInput::Nvvm, CU_JIT_INPUT_NVVM);
SAME_VALUE(ValueOperationKind::Barrier, CU_STREAM_MEM_OP_BARRIER);
SAME_VALUE(margay::runtime::ValueAccess::Kind::Nor, CU_STREAM_WAIT_VALUE_NOR);
SAME_VALUE(ArrayFormat::Snorm16X4, CU_AD_FORMAT_SNORM_INT16X4);

SAME_SIZE(Copy2D, CUDA_MEMCPY2D);
SAME_PLACE(Copy2D, to.pitch, CUDA_MEMCPY2D, dstPitch);
SAME_SIZE(Copy3D, CUDA_MEMCPY3D);
SAME_PLACE(Copy3D, to.array, CUDA_MEMCPY3D, dstArray);
SAME_PLACE(Copy3D, to.context, CUDA_MEMCPY3D_PEER, dstContext);
SAME_SIZE(AllocationProperties, CUmemAllocationProp);
SAME_MEMBER(AllocationProperties, CUmemAllocationProp, location);
SAME_SIZE(ValueOperation, CUstreamBatchMemOpParams);
SAME_PLACE(ValueOperation, flags, CUstreamBatchMemOpParams, waitValue.flags);
SAME_MEMBER(LaunchConfig, CUlaunchConfig, sharedMemBytes);
SAME_MEMBER(LaunchConfig, CUlaunchConfig, numAttrs);

SAME_SIZE(ArrayDescriptor, CUDA_ARRAY_DESCRIPTOR);
SAME_PLACE(Array3DDescriptor, flags, CUDA_ARRAY3D_DESCRIPTOR, Flags);
SAME_SIZE(ResourceDesc, CUDA_RESOURCE_DESC);
SAME_PLACE(ResourceDesc, res.pitch2D.width, CUDA_RESOURCE_DESC, res.pitch2D.width);
SAME_SIZE(TextureDesc, CUDA_TEXTURE_DESC);
SAME_MEMBER(TextureDesc, CUDA_TEXTURE_DESC, borderColor);

SAME_MEMBER(KernelNodeParams, CUDA_KERNEL_NODE_PARAMS, ctx);
SAME_SIZE(GraphNodeParams, CUgraphNodeParams);
SAME_PLACE(GraphNodeParams, memcpy.copyParams, CUgraphNodeParams, memcpy.copyParams);
SAME_PLACE(GraphNodeParams, memset.ctx, CUgraphNodeParams, memset.ctx);
SAME_PLACE(GraphNodeParams, conditional.ctx, CUgraphNodeParams, conditional.ctx);

// The types that both APIs share.
SAME_SIZE(shim::LaunchAttribute, CUlaunchAttribute);
SAME_SIZE(shim::MemAccessDesc, CUmemAccessDesc);
SAME_SIZE(shim::MemPoolProps, CUmemPoolProps);
SAME_SIZE(shim::MemAllocNodeParams, CUDA_MEM_ALLOC_NODE_PARAMS);
SAME_SIZE(shim::MemsetParams, CUDA_MEMSET_NODE_PARAMS);
SAME_SIZE(shim::KernelNodeParams, CUDA_KERNEL_NODE_PARAMS_v1);
SAME_SIZE(shim::GraphInstantiateParams, CUDA_GRAPH_INSTANTIATE_PARAMS);
SAME_SIZE(shim::IpcBytes, CUipcMemHandle);
SAME_MEMBER(shim::ResourceViewDesc, CUDA_RESOURCE_VIEW_DESC, lastLayer);

}  // namespace margay::shim::driver
