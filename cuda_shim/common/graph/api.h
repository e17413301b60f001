// The functions behind the entry points for graphs, grouped by the file that defines them.
#pragma once

#include "cuda_shim/common/graph/abi.h"
#include "cuda_shim/cudart/api.h"
#include "runtime/graph/capture.h"

namespace margay::cudart {

using runtime::Device;
using runtime::EdgeData;
using runtime::NodeParams;

// captures.cpp. Functions with `Plain` in their names are CUDA 12's forms without edge data.
Status streamBeginCapture(StreamHandle stream, runtime::CaptureMode mode);
Status streamBeginCaptureToGraph(StreamHandle stream, Handle graph, const Handle* nodes,
                                 const EdgeData* data, size_t count, runtime::CaptureMode mode);
Status streamEndCapture(StreamHandle stream, Handle* graph);
Status streamIsCapturing(StreamHandle stream, runtime::CaptureStatus* status);
Status streamGetCaptureId(StreamHandle stream, runtime::CaptureStatus* status, u64* id);
Status streamGetCaptureInfo(StreamHandle stream, runtime::CaptureStatus* status, u64* id,
                            Handle* graph, const Handle** nodes, const EdgeData** data,
                            size_t* count);
Status streamGetCaptureInfoPlain(StreamHandle stream, runtime::CaptureStatus* status, u64* id,
                                 Handle* graph, const Handle** nodes, size_t* count);
Status streamUpdateCaptureDependencies(StreamHandle stream, const Handle* nodes,
                                       const EdgeData* data, size_t count, u32 flags);
Status streamUpdateCaptureDependenciesPlain(StreamHandle stream, const Handle* nodes, size_t count,
                                            u32 flags);
Status threadExchangeStreamCaptureMode(runtime::CaptureMode* mode);

// graphs.cpp
Status graphCreate(Handle* graph, u32 flags);
Status graphDestroy(Handle graph);
Status graphClone(Handle* clone, Handle graph);
Status graphNodeFindInClone(Handle* node, Handle original, Handle clone);
Status graphDebugDotPrint(Handle graph, const char* path, u32 flags);
Status graphConditionalHandleCreate(Handle* condition, Handle graph, u32 initial, u32 flags);
Status graphDestroyNode(Handle node);
Status graphNodeGetType(Handle node, runtime::NodeType* type);
Status graphGetNodes(Handle graph, Handle* nodes, size_t* count);
Status graphGetRootNodes(Handle graph, Handle* nodes, size_t* count);
Status graphGetEdges(Handle graph, Handle* from, Handle* to, EdgeData* data, size_t* count);
Status graphGetEdgesPlain(Handle graph, Handle* from, Handle* to, size_t* count);
Status graphNodeGetDependencies(Handle node, Handle* nodes, EdgeData* data, size_t* count);
Status graphNodeGetDependenciesPlain(Handle node, Handle* nodes, size_t* count);
Status graphNodeGetDependents(Handle node, Handle* nodes, EdgeData* data, size_t* count);
Status graphNodeGetDependentsPlain(Handle node, Handle* nodes, size_t* count);
Status graphAddDependencies(Handle graph, const Handle* from, const Handle* to,
                            const EdgeData* data, size_t count);
Status graphAddDependenciesPlain(Handle graph, const Handle* from, const Handle* to, size_t count);
Status graphRemoveDependencies(Handle graph, const Handle* from, const Handle* to,
                               const EdgeData* data, size_t count);
Status graphRemoveDependenciesPlain(Handle graph, const Handle* from, const Handle* to,
                                    size_t count);
Status userObjectCreate(Handle* object, void* data, void (*destroy)(void*), u32 references,
                        u32 flags);
Status userObjectRetain(Handle object, u32 count);
Status userObjectRelease(Handle object, u32 count);
Status graphRetainUserObject(Handle graph, Handle object, u32 count, u32 flags);
Status graphReleaseUserObject(Handle graph, Handle object, u32 count);

// graph_jobs.cpp. Each of these makes a node's params from a call's arguments, or throws Error.
NodeParams emptyParams(Device& device);
NodeParams kernelParams(Device& device, const KernelNodeParams* parameters);
NodeParams copy3DParams(Device& device, const Memcpy3DParms* parameters);
NodeParams copy1DParams(Device& device, void* to, const void* from, size_t size, CopyKind kind);
NodeParams copyToSymbolParams(Device& device, const void* symbol, const void* from, size_t size,
                              size_t offset, CopyKind kind);
NodeParams copyFromSymbolParams(Device& device, void* to, const void* symbol, size_t size,
                                size_t offset, CopyKind kind);
NodeParams fillParams(Device& device, const MemsetParams* parameters);
NodeParams hostParams(Device& device, const HostNodeParams* parameters);
NodeParams recordParams(Device& device, Handle event);
NodeParams waitParams(Device& device, Handle event);
NodeParams allocParams(Device& device, const MemAllocNodeParams* parameters);
NodeParams freeParams(Device& device, void* pointer);
/// For any type of node but those with bodies.
NodeParams anyParams(Device& device, GraphNodeParams* parameters);
/// Gives a kernel the attributes of the one that it replaces, if any, and checks its launch.
void completeParams(NodeParams& params, const NodeParams* replaced);

// graph_nodes.cpp
using ParamsMaker = std::function<NodeParams(Device&)>;
/// Where a new node goes.
struct NodePlace {
  Handle* node;
  Handle graph;
  const Handle* dependencies;
  const EdgeData* data;
  size_t count;
};
Status addParams(const NodePlace& place, const ParamsMaker& make);
Status setParams(Handle node, const ParamsMaker& make);
Status graphAddNode(Handle* node, Handle graph, const Handle* dependencies, const EdgeData* data,
                    size_t count, GraphNodeParams* parameters);
Status graphAddNodePlain(Handle* node, Handle graph, const Handle* dependencies, size_t count,
                         GraphNodeParams* parameters);
Status graphAddMemAllocNode(Handle* node, Handle graph, const Handle* dependencies, size_t count,
                            MemAllocNodeParams* parameters);
Status graphAddChildGraphNode(Handle* node, Handle graph, const Handle* dependencies, size_t count,
                              Handle child);
Status graphNodeSetParams(Handle node, GraphNodeParams* parameters);
Status graphKernelNodeGetParams(Handle node, KernelNodeParams* parameters);
/// The same, but that a registered kernel is always named by its host function.
Status graphKernelNodeGetHostParams(Handle node, KernelNodeParams* parameters);
Status graphMemcpyNodeGetParams(Handle node, Memcpy3DParms* parameters);
Status graphMemsetNodeGetParams(Handle node, MemsetParams* parameters);
Status graphHostNodeGetParams(Handle node, HostNodeParams* parameters);
Status graphChildGraphNodeGetGraph(Handle node, Handle* graph);
Status graphEventRecordNodeGetEvent(Handle node, Handle* event);
Status graphEventWaitNodeGetEvent(Handle node, Handle* event);
Status graphMemAllocNodeGetParams(Handle node, MemAllocNodeParams* parameters);
Status graphMemFreeNodeGetParams(Handle node, void** pointer);
Status graphKernelNodeGetAttribute(Handle node, LaunchAttributeId id, LaunchAttributeValue* value);
Status graphKernelNodeSetAttribute(Handle node, LaunchAttributeId id,
                                   const LaunchAttributeValue* value);
Status graphKernelNodeCopyAttributes(Handle to, Handle from);

// graph_execs.cpp
Status setExecParams(Handle exec, Handle node, const ParamsMaker& make);
Status graphInstantiate(Handle* exec, Handle graph, u64 flags);
Status graphInstantiateWithParams(Handle* exec, Handle graph, GraphInstantiateParams* parameters);
Status graphExecDestroy(Handle exec);
Status graphExecGetFlags(Handle exec, u64* flags);
Status graphLaunch(Handle exec, StreamHandle stream);
Status graphUpload(Handle exec, StreamHandle stream);
Status graphExecUpdate(Handle exec, Handle graph, runtime::UpdateResult* result);
Status graphExecNodeSetParams(Handle exec, Handle node, GraphNodeParams* parameters);
Status graphExecChildGraphNodeSetParams(Handle exec, Handle node, Handle child);
Status graphNodeSetEnabled(Handle exec, Handle node, u32 enabled);
Status graphNodeGetEnabled(Handle exec, Handle node, u32* enabled);
Status deviceGetGraphMemAttribute(int ordinal, runtime::GraphMemoryAttribute attribute, u64* value);
Status deviceSetGraphMemAttribute(int ordinal, runtime::GraphMemoryAttribute attribute,
                                  const u64* value);
Status deviceGraphMemTrim(int ordinal);

/// The entry points that add a node, change it, and change it in an executable graph.
template <auto Make>
struct NodeForms;
template <class... Args, NodeParams (*Make)(Device&, Args...)>
struct NodeForms<Make> {
  static Status add(Handle* node, Handle graph, const Handle* dependencies, size_t count,
                    Args... args) {
    return addParams({node, graph, dependencies, nullptr, count}, maker(args...));
  }
  static Status set(Handle node, Args... args) { return setParams(node, maker(args...)); }
  static Status setInExec(Handle exec, Handle node, Args... args) {
    return setExecParams(exec, node, maker(args...));
  }
  static ParamsMaker maker(Args... args) {
    return [=](Device& device) { return Make(device, args...); };
  }
};

}  // namespace margay::cudart
