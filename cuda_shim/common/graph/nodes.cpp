// Adding nodes to graphs, changing them, and reading them back.
#include "cuda_shim/common/code/launch_attributes.h"
#include "cuda_shim/common/code/registration.h"
#include "cuda_shim/common/graph/locked_graphs.h"
#include "cuda_shim/common/memory/box_copy.h"

namespace margay::cudart {
namespace {

using runtime::Edge;
using runtime::KernelWork;
using runtime::NodeType;

/// `add` is given the graph and the edges, and returns the node.
template <class Add>
void addAt(Device& device, const NodePlace& place, Add add) {
  require(place.node != nullptr);
  withGraphs(device, [&](Graphs& graphs) {
    std::vector<Edge> edges;
    for (const Handle dependency : listOf(place.dependencies, place.count))
      edges.push_back({&graphs.node(dependency), dataAt(place.data, edges.size())});
    *place.node = add(graphs, graphs.graph(place.graph), edges).handle;
  });
}

Status addChild(const NodePlace& place, const ChildGraphNodeParams& child) {
  return api([&](Device& device) {
    require(child.ownership == 0 || child.ownership == kChildGraphMove);
    addAt(device, place, [&](Graphs& graphs, Graph& graph, std::span<const Edge> edges) -> Node& {
      const Graph& body = graphs.graph(child.graph);
      graph.checkAdd({&device, runtime::ChildWork{}}, edges, &body);
      if (child.ownership != kChildGraphMove) return graph.addChild(device, body.clone(), edges);
      require(&graph.root() != &body);
      return graph.addChild(device, graphs.take(child.graph), edges);
    });
  });
}

Status addConditional(const NodePlace& place, ConditionalNodeParams& parameters) {
  return api([&](Device& device) {
    addAt(device, place, [&](Graphs&, Graph& graph, std::span<const Edge> edges) -> Node& {
      Node& node = graph.addConditional(device, {parameters.handle, parameters.type},
                                        parameters.size, edges);
      auto& bodies = node.lent.emplace<std::vector<Handle>>();
      for (const auto& body : node.bodies) bodies.push_back(body->handle());
      parameters.phGraph_out = bodies.data();
      return node;
    });
  });
}

Status addAllocation(const NodePlace& place, MemAllocNodeParams* parameters) {
  return api([&](Device& device) {
    NodeParams params = allocParams(device, parameters);
    addAt(device, place, [&](Graphs&, Graph& graph, std::span<const Edge> edges) -> Node& {
      Node& node = graph.add(std::move(params), edges);
      parameters->dptr = pointerTo(node.as<runtime::AllocWork>().allocation->address());
      return node;
    });
  });
}

/// `describe` is given the node and its work, and returns what goes in `into`.
template <class Kind, class T, class Describe>
Status readNode(Handle handle, T* into, Describe describe) {
  return graphApi([&](Graphs& graphs) {
    Node& node = graphs.node(handle);
    deref(into) = describe(node, node.as<Kind>());
  });
}

template <class Change>
Status changeAttributes(Handle handle, Change change) {
  return graphApi([&](Graphs& graphs) {
    Node& node = graphs.node(handle);
    NodeParams params{node.params.device, node.as<KernelWork>()};
    change(graphs, std::get<KernelWork>(params.work).config);
    completeParams(params, nullptr);
    // Only the configuration is replaced, since the program may hold pointers to the arguments.
    node.as<KernelWork>().config = std::get<KernelWork>(params.work).config;
  });
}

}  // namespace

Status addParams(const NodePlace& place, const ParamsMaker& make) {
  return api([&](Device& device) {
    NodeParams params = make(device);
    completeParams(params, nullptr);
    addAt(device, place, [&](Graphs&, Graph& graph, std::span<const Edge> edges) -> Node& {
      return graph.add(std::move(params), edges);
    });
  });
}

Status setParams(Handle node, const ParamsMaker& make) {
  return api([&](Device& device) {
    NodeParams params = make(device);
    withGraphs(device, [&](Graphs& graphs) {
      NodeParams& old = graphs.node(node).params;
      completeParams(params, &old);
      old = std::move(params);
    });
  });
}

Status graphAddNode(Handle* node, Handle graph, const Handle* dependencies, const EdgeData* data,
                    size_t count, GraphNodeParams* parameters) {
  const NodePlace place{node, graph, dependencies, data, count};
  const NodeType type = parameters != nullptr ? parameters->type : NodeType::Empty;
  if (type == NodeType::Child) return addChild(place, parameters->graph);
  if (type == NodeType::Conditional) return addConditional(place, parameters->conditional);
  if (type == NodeType::Alloc) return addAllocation(place, &parameters->alloc);
  return addParams(place, NodeForms<anyParams>::maker(parameters));
}

Status graphAddNodePlain(Handle* node, Handle graph, const Handle* dependencies, size_t count,
                         GraphNodeParams* parameters) {
  return graphAddNode(node, graph, dependencies, nullptr, count, parameters);
}

Status graphAddMemAllocNode(Handle* node, Handle graph, const Handle* dependencies, size_t count,
                            MemAllocNodeParams* parameters) {
  return addAllocation({node, graph, dependencies, nullptr, count}, parameters);
}

Status graphAddChildGraphNode(Handle* node, Handle graph, const Handle* dependencies, size_t count,
                              Handle child) {
  return addChild({node, graph, dependencies, nullptr, count}, {child});
}

Status graphNodeSetParams(Handle node, GraphNodeParams* parameters) {
  if (parameters == nullptr || parameters->type != NodeType::Child)
    return NodeForms<anyParams>::set(node, parameters);
  return graphApi([&](Graphs& graphs) {
    Node& found = graphs.node(node);
    found.graph->replaceChild(found, graphs.graph(parameters->graph.graph).clone());
  });
}

Status graphKernelNodeGetParams(Handle handle, KernelNodeParams* parameters) {
  return readNode<KernelWork>(handle, parameters, [](Node& node, KernelWork& work) {
    std::vector<void*> fresh;
    fresh.reserve(work.kernel->traits().parameters.size());
    for (const Parameter& parameter : work.kernel->traits().parameters)
      fresh.push_back(work.parameters.data() + parameter.offset);
    // What an earlier call gave stays valid.
    auto* arguments = std::any_cast<std::vector<void*>>(&node.lent);
    if (arguments == nullptr || *arguments != fresh)
      arguments = &node.lent.emplace<std::vector<void*>>(std::move(fresh));
    return KernelNodeParams{work.function, work.config.grid, work.config.block,
                            static_cast<u32>(work.config.dynamicSharedBytes), arguments->data()};
  });
}

Status graphKernelNodeGetHostParams(Handle node, KernelNodeParams* parameters) {
  const Status status = graphKernelNodeGetParams(node, parameters);
  if (status != Status::Success || ownerOfFunction(parameters->func) == nullptr) return status;
  return query([&](Device&) {
    const auto function = functionAt(parameters->func);
    if (const void* host = hostFunctionOf(*function->binary, function->name))
      parameters->func = host;
  });
}

Status graphMemcpyNodeGetParams(Handle node, Memcpy3DParms* parameters) {
  return readNode<runtime::CopyWork>(node, parameters, [](Node&, const runtime::CopyWork& work) {
    return BoxCopy::of(work).parameters();
  });
}

Status graphMemsetNodeGetParams(Handle node, MemsetParams* parameters) {
  return readNode<runtime::FillWork>(node, parameters, [](Node&, const runtime::FillWork& work) {
    return MemsetParams{pointerTo(work.to.address),
                        work.to.rowPitch,
                        work.value,
                        work.elementBytes,
                        work.extent.width / work.elementBytes,
                        work.extent.height * work.extent.depth};
  });
}

Status graphHostNodeGetParams(Handle node, HostNodeParams* parameters) {
  return readNode<runtime::HostWork>(node, parameters, [](Node&, const runtime::HostWork& work) {
    return HostNodeParams{work.function, work.data};
  });
}

Status graphChildGraphNodeGetGraph(Handle handle, Handle* graph) {
  return readNode<runtime::ChildWork>(
      handle, graph, [](Node& node, const auto&) { return node.bodies.front()->handle(); });
}

Status graphEventRecordNodeGetEvent(Handle node, Handle* event) {
  return readNode<runtime::RecordWork>(
      node, event, [](Node&, const auto& work) { return work.event->handle(); });
}

Status graphEventWaitNodeGetEvent(Handle node, Handle* event) {
  return readNode<runtime::WaitWork>(node, event,
                                     [](Node&, const auto& work) { return work.event->handle(); });
}

Status graphMemAllocNodeGetParams(Handle handle, MemAllocNodeParams* parameters) {
  return readNode<runtime::AllocWork>(handle, parameters, [](Node& node, const auto& work) {
    const runtime::GraphAllocation& memory = *work.allocation;
    const Device& home = memory.home();
    if (!node.lent.has_value()) {
      auto& peers = node.lent.emplace<std::vector<MemAccessDesc>>();
      for (u32 ordinal = 0; ordinal < home.system().deviceCount(); ++ordinal) {
        const runtime::Permission allowed = memory.permissions().of(ordinal);
        if (ordinal != home.ordinal() && allowed != runtime::Permission::None)
          peers.push_back({{LocationType::Device, static_cast<int>(ordinal)}, allowed});
      }
    }
    const auto& peers = std::any_cast<const std::vector<MemAccessDesc>&>(node.lent);
    const MemLocation location{LocationType::Device, static_cast<int>(home.ordinal())};
    return MemAllocNodeParams{{AllocationType::Pinned, ShareableType::None, location},
                              peers.data(),
                              peers.size(),
                              memory.size(),
                              pointerTo(memory.address())};
  });
}

Status graphMemFreeNodeGetParams(Handle node, void** pointer) {
  return readNode<runtime::FreeWork>(
      node, pointer, [](Node&, const auto& work) { return pointerTo(work.allocation->address()); });
}

Status graphKernelNodeGetAttribute(Handle node, LaunchAttributeId id, LaunchAttributeValue* value) {
  return readNode<KernelWork>(
      node, value, [&](Node&, const KernelWork& work) { return attributeOf(work.config, id); });
}

Status graphKernelNodeSetAttribute(Handle node, LaunchAttributeId id,
                                   const LaunchAttributeValue* value) {
  return changeAttributes(node, [&](Graphs&, runtime::LaunchConfig& config) {
    setAttribute(config, {id, deref(value)});
  });
}

Status graphKernelNodeCopyAttributes(Handle to, Handle from) {
  return changeAttributes(to, [&](Graphs& graphs, runtime::LaunchConfig& config) {
    config.copyAttributes(graphs.node(from).as<KernelWork>().config);
  });
}

}  // namespace margay::cudart
