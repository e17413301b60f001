// Both APIs' calls for graphs, grouped by the file that defines them.
#pragma once

#include <functional>

#include "cuda_shim/common/code/abi.h"
#include "cuda_shim/common/graph/abi.h"
#include "cuda_shim/common/memory/box_copy.h"
#include "runtime/graph/capture.h"

namespace margay::shim {

using runtime::EdgeData;
using runtime::NodeParams;

using ParamsMaker = std::function<NodeParams()>;

/// Where a new node goes.
struct NodePlace {
  Handle* node;
  Handle graph;
  const Handle* dependencies;
  const EdgeData* data;
  size_t count;
};

/// The parameters of a node of any type, and the context that it is for.
struct AnyNode {
  /// For any type but those with bodies. Throws Error.
  NodeParams params() const;

  Device& device;
  runtime::NodeType type;
  SharedNodeParams& shared;
  ParamsMaker ownParams{};  ///< Set for a type that the API describes in its own way.
};

// captures.cpp. Functions with `Plain` in their names are CUDA 12's forms without edge data.
void streamBeginCapture(Device& device, StreamHandle stream, runtime::CaptureMode mode);
void streamBeginCaptureToGraph(Device& device, StreamHandle stream, Handle graph,
                               const Handle* nodes, const EdgeData* data, size_t count,
                               runtime::CaptureMode mode);
void streamEndCapture(Device& device, StreamHandle stream, Handle* graph);
void streamIsCapturing(Device& device, StreamHandle stream, runtime::CaptureStatus* status);
void streamGetCaptureId(Device& device, StreamHandle stream, runtime::CaptureStatus* status,
                        u64* id);
void streamGetCaptureInfo(Device& device, StreamHandle stream, runtime::CaptureStatus* status,
                          u64* id, Handle* graph, const Handle** nodes, const EdgeData** data,
                          size_t* count);
void streamGetCaptureInfoPlain(Device& device, StreamHandle stream, runtime::CaptureStatus* status,
                               u64* id, Handle* graph, const Handle** nodes, size_t* count);
void streamUpdateCaptureDependencies(Device& device, StreamHandle stream, const Handle* nodes,
                                     const EdgeData* data, size_t count, u32 flags);
void streamUpdateCaptureDependenciesPlain(Device& device, StreamHandle stream, const Handle* nodes,
                                          size_t count, u32 flags);
void threadExchangeStreamCaptureMode(runtime::CaptureMode* mode);

// graphs.cpp
void graphCreate(Device& device, Handle* graph, u32 flags);
void graphDestroy(Device& device, Handle graph);
void graphClone(Device& device, Handle* clone, Handle graph);
void graphNodeFindInClone(Device& device, Handle* node, Handle original, Handle clone);
void graphDebugDotPrint(Device& device, Handle graph, const char* path, u32 flags);
void graphConditionalHandleCreate(Device& device, Handle* condition, Handle graph, u32 initial,
                                  u32 flags);
void graphDestroyNode(Device& device, Handle node);
void graphNodeGetType(Device& device, Handle node, runtime::NodeType* type);
void graphGetNodes(Device& device, Handle graph, Handle* nodes, size_t* count);
void graphGetRootNodes(Device& device, Handle graph, Handle* nodes, size_t* count);
void graphGetEdges(Device& device, Handle graph, Handle* from, Handle* to, EdgeData* data,
                   size_t* count);
void graphGetEdgesPlain(Device& device, Handle graph, Handle* from, Handle* to, size_t* count);
void graphNodeGetDependencies(Device& device, Handle node, Handle* nodes, EdgeData* data,
                              size_t* count);
void graphNodeGetDependenciesPlain(Device& device, Handle node, Handle* nodes, size_t* count);
void graphNodeGetDependents(Device& device, Handle node, Handle* nodes, EdgeData* data,
                            size_t* count);
void graphNodeGetDependentsPlain(Device& device, Handle node, Handle* nodes, size_t* count);
void graphAddDependencies(Device& device, Handle graph, const Handle* from, const Handle* to,
                          const EdgeData* data, size_t count);
void graphAddDependenciesPlain(Device& device, Handle graph, const Handle* from, const Handle* to,
                               size_t count);
void graphRemoveDependencies(Device& device, Handle graph, const Handle* from, const Handle* to,
                             const EdgeData* data, size_t count);
void graphRemoveDependenciesPlain(Device& device, Handle graph, const Handle* from,
                                  const Handle* to, size_t count);
void userObjectCreate(Device& device, Handle* object, void* data, void (*destroy)(void*),
                      u32 references, u32 flags);
void userObjectRetain(Device& device, Handle object, u32 count);
void userObjectRelease(Device& device, Handle object, u32 count);
void graphRetainUserObject(Device& device, Handle graph, Handle object, u32 count, u32 flags);
void graphReleaseUserObject(Device& device, Handle graph, Handle object, u32 count);

// node_params.cpp. Each makes a node's parameters from a call's arguments, or throws Error.
NodeParams emptyNode(Device& device);
NodeParams kernelNode(Device& device, const KernelNodeParams* parameters);
NodeParams copyNode(Device& device, runtime::CopyWork work);
NodeParams fillNode(Device& device, const MemsetParams* parameters);
NodeParams hostNode(Device& device, const HostNodeParams* parameters);
NodeParams recordNode(Device& device, Handle event);
NodeParams waitNode(Device& device, Handle event);
NodeParams allocNode(Device& device, const MemAllocNodeParams* parameters);
NodeParams freeNode(Device& device, void* pointer);
/// Gives a kernel the attributes of the one that it replaces, if any, and checks its launch.
void completeParams(NodeParams& params, const NodeParams* replaced);

// nodes.cpp
void addNode(Device& device, const NodePlace& place, NodeParams params);
void setNode(Device& device, Handle node, NodeParams params);
void addAnyNode(const NodePlace& place, const AnyNode& any);
void graphAddMemAllocNode(Device& device, Handle* node, Handle graph, const Handle* dependencies,
                          size_t count, MemAllocNodeParams* parameters);
void graphAddChildGraphNode(Device& device, Handle* node, Handle graph, const Handle* dependencies,
                            size_t count, Handle child);
void setAnyNode(Handle node, const AnyNode& any);
void graphKernelNodeGetParams(Device& device, Handle handle, KernelNodeParams* parameters);
/// What a copy node was given, for each API to describe in its own way.
BoxCopy copyOfNode(Device& device, Handle node);
void graphMemsetNodeGetParams(Device& device, Handle node, MemsetParams* parameters);
void graphHostNodeGetParams(Device& device, Handle node, HostNodeParams* parameters);
void graphChildGraphNodeGetGraph(Device& device, Handle handle, Handle* graph);
void graphEventRecordNodeGetEvent(Device& device, Handle node, Handle* event);
void graphEventWaitNodeGetEvent(Device& device, Handle node, Handle* event);
void graphMemAllocNodeGetParams(Device& device, Handle handle, MemAllocNodeParams* parameters);
void graphMemFreeNodeGetParams(Device& device, Handle node, void** pointer);
void graphKernelNodeGetAttribute(Device& device, Handle node, LaunchAttributeId id,
                                 LaunchAttributeValue* value);
void graphKernelNodeSetAttribute(Device& device, Handle node, LaunchAttributeId id,
                                 const LaunchAttributeValue* value);
void graphKernelNodeCopyAttributes(Device& device, Handle to, Handle from);

// execs.cpp
void graphInstantiate(Device& device, Handle* exec, Handle graph, u64 flags);
void graphInstantiateWithParams(Device& device, Handle* exec, Handle graph,
                                GraphInstantiateParams* parameters);
void graphInstantiate11(Device& device, Handle* exec, Handle graph, Handle* errorNode, char* log,
                        size_t room);
void graphExecDestroy(Device& device, Handle exec);
void graphExecGetFlags(Device& device, Handle exec, u64* flags);
void graphLaunch(Device& device, Handle exec, StreamHandle stream);
void graphUpload(Device& device, Handle exec, StreamHandle stream);
void graphExecUpdate(Device& device, Handle exec, Handle graph, runtime::UpdateResult* result);
void graphExecUpdate11(Device& device, Handle exec, Handle graph, Handle* errorNode,
                       runtime::UpdateFailure* failure);
void setExecNode(Device& device, Handle exec, Handle node, const ParamsMaker& make);
void setAnyExecNode(Handle exec, Handle node, const AnyNode& any);
void graphExecChildGraphNodeSetParams(Device& device, Handle exec, Handle node, Handle child);
void graphNodeSetEnabled(Device& device, Handle exec, Handle node, u32 enabled);
void graphNodeGetEnabled(Device& device, Handle exec, Handle node, u32* enabled);
void deviceGetGraphMemAttribute(Device& device, int ordinal,
                                runtime::GraphMemoryAttribute attribute, u64* value);
void deviceSetGraphMemAttribute(Device& device, int ordinal,
                                runtime::GraphMemoryAttribute attribute, const u64* value);
void deviceGraphMemTrim(Device& device, int ordinal);

/// The calls that add a node of one type, change it, and change it in an executable graph.
template <auto Make>
struct NodeForms;
template <class... Args, NodeParams (*Make)(Device&, Args...)>
struct NodeForms<Make> {
  static void add(Device& device, Handle* node, Handle graph, const Handle* dependencies,
                  size_t count, Args... args) {
    addNode(device, {node, graph, dependencies, nullptr, count}, Make(device, args...));
  }
  static void set(Device& device, Handle node, Args... args) {
    setNode(device, node, Make(device, args...));
  }
  static void setInExec(Device& device, Handle exec, Handle node, Args... args) {
    setExecNode(device, exec, node, [&] { return Make(device, args...); });
  }
};

/// The same for a node of any type, given the function that reads an API's parameters.
template <auto Read>
struct AnyNodeForms;
template <class Params, AnyNode (*Read)(Params*)>
struct AnyNodeForms<Read> {
  static void add(Handle* node, Handle graph, const Handle* dependencies, const EdgeData* data,
                  size_t count, Params* parameters) {
    addAnyNode({node, graph, dependencies, data, count}, Read(parameters));
  }
  static void addPlain(Handle* node, Handle graph, const Handle* dependencies, size_t count,
                       Params* parameters) {
    add(node, graph, dependencies, nullptr, count, parameters);
  }
  static void set(Handle node, Params* parameters) { setAnyNode(node, Read(parameters)); }
  static void setInExec(Handle exec, Handle node, Params* parameters) {
    setAnyExecNode(exec, node, Read(parameters));
  }
};

}  // namespace margay::shim
