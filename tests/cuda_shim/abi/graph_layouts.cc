// Compiles only if Margay's types for graphs, pools and sharing agree with the toolkit's headers.
#include <cuda_runtime_api.h>

#include "cuda_shim/common/code/abi.h"
#include "cuda_shim/cudart/abi.h"
#include "runtime/graph/capture.h"
#include "runtime/graph_exec/graph_exec.h"
#include "runtime/device/pool.h"
#include "tests/cuda_shim/abi/same.h"

namespace margay::shim::cudart {

using namespace runtime;

static_assert(sizeof(MemAccessDesc) == sizeof(cudaMemAccessDesc));
SAME_MEMBER(MemAccessDesc, cudaMemAccessDesc, location);
SAME_MEMBER(MemAccessDesc, cudaMemAccessDesc, flags);

static_assert(sizeof(MemPoolProps) == sizeof(cudaMemPoolProps));
SAME_MEMBER(MemPoolProps, cudaMemPoolProps, allocType);
SAME_MEMBER(MemPoolProps, cudaMemPoolProps, handleTypes);
SAME_MEMBER(MemPoolProps, cudaMemPoolProps, location);
SAME_MEMBER(MemPoolProps, cudaMemPoolProps, maxSize);

static_assert(sizeof(IpcBytes) == sizeof(cudaIpcMemHandle_t));
static_assert(sizeof(IpcBytes) == sizeof(cudaIpcEventHandle_t));
static_assert(sizeof(IpcBytes) == sizeof(cudaMemPoolPtrExportData));

static_assert(sizeof(Memcpy3DPeerParms) == sizeof(cudaMemcpy3DPeerParms));
SAME_MEMBER(Memcpy3DPeerParms, cudaMemcpy3DPeerParms, srcArray);
SAME_MEMBER(Memcpy3DPeerParms, cudaMemcpy3DPeerParms, srcPos);
SAME_MEMBER(Memcpy3DPeerParms, cudaMemcpy3DPeerParms, srcPtr);
SAME_MEMBER(Memcpy3DPeerParms, cudaMemcpy3DPeerParms, srcDevice);
SAME_MEMBER(Memcpy3DPeerParms, cudaMemcpy3DPeerParms, dstArray);
SAME_MEMBER(Memcpy3DPeerParms, cudaMemcpy3DPeerParms, dstPos);
SAME_MEMBER(Memcpy3DPeerParms, cudaMemcpy3DPeerParms, dstPtr);
SAME_MEMBER(Memcpy3DPeerParms, cudaMemcpy3DPeerParms, dstDevice);
SAME_MEMBER(Memcpy3DPeerParms, cudaMemcpy3DPeerParms, extent);

static_assert(sizeof(AccessWindow) == sizeof(cudaAccessPolicyWindow));
SAME_MEMBER(AccessWindow, cudaAccessPolicyWindow, base_ptr);
SAME_MEMBER(AccessWindow, cudaAccessPolicyWindow, num_bytes);
SAME_MEMBER(AccessWindow, cudaAccessPolicyWindow, hitRatio);
SAME_MEMBER(AccessWindow, cudaAccessPolicyWindow, hitProp);
SAME_MEMBER(AccessWindow, cudaAccessPolicyWindow, missProp);

static_assert(sizeof(KernelNodeParams) == sizeof(cudaKernelNodeParams));
SAME_MEMBER(KernelNodeParams, cudaKernelNodeParams, func);
SAME_MEMBER(KernelNodeParams, cudaKernelNodeParams, gridDim);
SAME_MEMBER(KernelNodeParams, cudaKernelNodeParams, blockDim);
SAME_MEMBER(KernelNodeParams, cudaKernelNodeParams, sharedMemBytes);
SAME_MEMBER(KernelNodeParams, cudaKernelNodeParams, kernelParams);
SAME_MEMBER(KernelNodeParams, cudaKernelNodeParams, extra);

static_assert(sizeof(MemcpyNodeParams) == sizeof(cudaMemcpyNodeParams));
SAME_MEMBER(MemcpyNodeParams, cudaMemcpyNodeParams, copyParams);

static_assert(sizeof(MemsetParams) == sizeof(cudaMemsetParams));
SAME_MEMBER(MemsetParams, cudaMemsetParams, dst);
SAME_MEMBER(MemsetParams, cudaMemsetParams, pitch);
SAME_MEMBER(MemsetParams, cudaMemsetParams, value);
SAME_MEMBER(MemsetParams, cudaMemsetParams, elementSize);
SAME_MEMBER(MemsetParams, cudaMemsetParams, width);
SAME_MEMBER(MemsetParams, cudaMemsetParams, height);

static_assert(sizeof(HostNodeParams) == sizeof(cudaHostNodeParams));
SAME_MEMBER(HostNodeParams, cudaHostNodeParams, fn);
SAME_MEMBER(HostNodeParams, cudaHostNodeParams, userData);

static_assert(sizeof(MemAllocNodeParams) == sizeof(cudaMemAllocNodeParams));
SAME_MEMBER(MemAllocNodeParams, cudaMemAllocNodeParams, poolProps);
SAME_MEMBER(MemAllocNodeParams, cudaMemAllocNodeParams, accessDescs);
SAME_MEMBER(MemAllocNodeParams, cudaMemAllocNodeParams, accessDescCount);
SAME_MEMBER(MemAllocNodeParams, cudaMemAllocNodeParams, bytesize);
SAME_MEMBER(MemAllocNodeParams, cudaMemAllocNodeParams, dptr);

static_assert(sizeof(ConditionalNodeParams) == sizeof(cudaConditionalNodeParams));
SAME_MEMBER(ConditionalNodeParams, cudaConditionalNodeParams, handle);
SAME_MEMBER(ConditionalNodeParams, cudaConditionalNodeParams, type);
SAME_MEMBER(ConditionalNodeParams, cudaConditionalNodeParams, size);
SAME_MEMBER(ConditionalNodeParams, cudaConditionalNodeParams, phGraph_out);

static_assert(sizeof(GraphNodeParams) == sizeof(cudaGraphNodeParams));
SAME_MEMBER(GraphNodeParams, cudaGraphNodeParams, type);
SAME_PLACE(GraphNodeParams, shared.kernel, cudaGraphNodeParams, kernel);
SAME_MEMBER(GraphNodeParams, cudaGraphNodeParams, memcpy);
SAME_PLACE(GraphNodeParams, shared.eventWait, cudaGraphNodeParams, eventWait);
SAME_PLACE(GraphNodeParams, shared.free, cudaGraphNodeParams, free);
SAME_PLACE(GraphNodeParams, shared.conditional, cudaGraphNodeParams, conditional);

static_assert(sizeof(GraphInstantiateParams) == sizeof(cudaGraphInstantiateParams));
SAME_MEMBER(GraphInstantiateParams, cudaGraphInstantiateParams, flags);
SAME_MEMBER(GraphInstantiateParams, cudaGraphInstantiateParams, uploadStream);
SAME_MEMBER(GraphInstantiateParams, cudaGraphInstantiateParams, errNode_out);
SAME_MEMBER(GraphInstantiateParams, cudaGraphInstantiateParams, result_out);

static_assert(sizeof(EdgeData) == sizeof(cudaGraphEdgeData));
SAME_MEMBER(EdgeData, cudaGraphEdgeData, type);
SAME_MEMBER(EdgeData, cudaGraphEdgeData, reserved);

static_assert(sizeof(UpdateResult) == sizeof(cudaGraphExecUpdateResultInfo));

SAME_VALUE(NodeType::Kernel, cudaGraphNodeTypeKernel);
SAME_VALUE(NodeType::Copy, cudaGraphNodeTypeMemcpy);
SAME_VALUE(NodeType::Fill, cudaGraphNodeTypeMemset);
SAME_VALUE(NodeType::Child, cudaGraphNodeTypeGraph);
SAME_VALUE(NodeType::Wait, cudaGraphNodeTypeWaitEvent);
SAME_VALUE(NodeType::Record, cudaGraphNodeTypeEventRecord);
SAME_VALUE(NodeType::Free, cudaGraphNodeTypeMemFree);
SAME_VALUE(NodeType::Conditional, cudaGraphNodeTypeConditional);
SAME_VALUE(ConditionalWork::Kind::While, cudaGraphCondTypeWhile);
SAME_VALUE(CaptureMode::Relaxed, cudaStreamCaptureModeRelaxed);
SAME_VALUE(CaptureStatus::Invalidated, cudaStreamCaptureStatusInvalidated);
SAME_VALUE(UpdateFailure::AttributesChanged, cudaGraphExecUpdateErrorAttributesChanged);
SAME_VALUE(PlanFailure::MultipleDevices, cudaGraphInstantiateMultipleDevicesNotSupported);
SAME_VALUE(GraphExec::kAutoFree, cudaGraphInstantiateFlagAutoFreeOnLaunch);
SAME_VALUE(GraphExec::kUpload, cudaGraphInstantiateFlagUpload);
SAME_VALUE(GraphExec::kDeviceLaunch, cudaGraphInstantiateFlagDeviceLaunch);
SAME_VALUE(GraphExec::kUseNodePriority, cudaGraphInstantiateFlagUseNodePriority);
SAME_VALUE(GraphMemoryAttribute::ReservedHigh, cudaGraphMemAttrReservedMemHigh);
SAME_VALUE(PoolAttribute::ReleaseThreshold, cudaMemPoolAttrReleaseThreshold);
SAME_VALUE(PoolAttribute::UsedHigh, cudaMemPoolAttrUsedMemHigh);
SAME_VALUE(Permission::ReadWrite, cudaMemAccessFlagsProtReadWrite);
SAME_VALUE(ShareableType::FileDescriptor, cudaMemHandleTypePosixFileDescriptor);
SAME_VALUE(RangeAttribute::LastPrefetchLocationId, cudaMemRangeAttributeLastPrefetchLocationId);
SAME_VALUE(PeerAttribute::ArrayAccessSupported, cudaDevP2PAttrCudaArrayAccessSupported);

#if CUDART_VERSION >= 13000
static_assert(sizeof(MemcpyAttributes) == sizeof(cudaMemcpyAttributes));
SAME_MEMBER(MemcpyAttributes, cudaMemcpyAttributes, srcAccessOrder);
SAME_MEMBER(MemcpyAttributes, cudaMemcpyAttributes, flags);
SAME_VALUE(SourceOrder::DuringCall, cudaMemcpySrcAccessOrderDuringApiCall);

static_assert(sizeof(Memcpy3DBatchOp) == sizeof(cudaMemcpy3DBatchOp));
SAME_MEMBER(Memcpy3DBatchOp, cudaMemcpy3DBatchOp, dst);
SAME_MEMBER(Memcpy3DBatchOp, cudaMemcpy3DBatchOp, extent);
SAME_MEMBER(Memcpy3DBatchOp, cudaMemcpy3DBatchOp, srcAccessOrder);
SAME_MEMBER(Memcpy3DBatchOp, cudaMemcpy3DBatchOp, flags);
SAME_VALUE(Memcpy3DOperand::Type::Array, cudaMemcpyOperandTypeArray);
static_assert(sizeof(ChildGraphNodeParams) == sizeof(cudaChildGraphNodeParams));
SAME_MEMBER(ChildGraphNodeParams, cudaChildGraphNodeParams, graph);
SAME_MEMBER(ChildGraphNodeParams, cudaChildGraphNodeParams, ownership);
SAME_VALUE(AllocationType::Managed, cudaMemAllocationTypeManaged);
#endif

}  // namespace margay::shim::cudart
