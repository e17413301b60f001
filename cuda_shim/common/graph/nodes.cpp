// Adding nodes to graphs, changing them, and reading them back.
#include "cuda_shim/common/code/launch_attributes.h"
#include "cuda_shim/common/graph/locked_graphs.h"

namespace margay::shim {
namespace {

using runtime::Edge;
using runtime::KernelWork;
using runtime::NodeType;

/// `add` is given the graph and the edges, and returns the node.
template <class Add>
void addAt(Device& device, const NodePlace& place, Add add) {
  require(place.node != nullptr);
  const LockedGraphs graphs(device);
  std::vector<Edge> edges;
  for (const Handle dependency : listOf(place.dependencies, place.count))
    edges.push_back({&graphs->node(dependency), dataAt(place.data, edges.size())});
  *place.node = add(*graphs, graphs->graph(place.graph), edges).handle;
}

void addChild(Device& device, const NodePlace& place, const ChildGraphNodeParams& child) {
  require(child.ownership == 0 || child.ownership == kChildGraphMove);
  addAt(device, place, [&](Graphs& graphs, Graph& graph, std::span<const Edge> edges) -> Node& {
    const Graph& body = graphs.graph(child.graph);
    graph.checkAdd({&device, runtime::ChildWork{}}, edges, &body);
    if (child.ownership != kChildGraphMove) return graph.addChild(device, body.clone(), edges);
    require(&graph.root() != &body);
    return graph.addChild(device, graphs.take(child.graph), edges);
  });
}

void addConditional(Device& device, const NodePlace& place, ConditionalNodeParams& parameters) {
  addAt(device, place, [&](Graphs&, Graph& graph, std::span<const Edge> edges) -> Node& {
    Node& node =
        graph.addConditional(device, {parameters.handle, parameters.type}, parameters.size, edges);
    auto& bodies = node.lent.emplace<std::vector<Handle>>();
    for (const auto& body : node.bodies) bodies.push_back(body->handle());
    parameters.phGraph_out = bodies.data();
    return node;
  });
}

void addAllocation(Device& device, const NodePlace& place, MemAllocNodeParams* parameters) {
  NodeParams params = allocNode(device, parameters);
  addAt(device, place, [&](Graphs&, Graph& graph, std::span<const Edge> edges) -> Node& {
    Node& node = graph.add(std::move(params), edges);
    parameters->dptr = pointerTo(node.as<runtime::AllocWork>().allocation->address());
    return node;
  });
}

/// `describe` is given the node and its work, and returns what goes in `into`.
template <class Kind, class T, class Describe>
void readNode(Device& device, Handle handle, T* into, Describe describe) {
  const LockedGraphs graphs(device);
  Node& node = graphs->node(handle);
  deref(into) = describe(node, node.as<Kind>());
}

template <class Change>
void changeAttributes(Device& device, Handle handle, Change change) {
  const LockedGraphs graphs(device);
  Node& node = graphs->node(handle);
  NodeParams params{node.params.device, node.as<KernelWork>()};
  change(*graphs, std::get<KernelWork>(params.work).config);
  completeParams(params, nullptr);
  // Only the configuration is replaced, since the program may hold pointers to the arguments.
  node.as<KernelWork>().config = std::get<KernelWork>(params.work).config;
}

}  // namespace

void addNode(Device& device, const NodePlace& place, NodeParams params) {
  completeParams(params, nullptr);
  addAt(device, place, [&](Graphs&, Graph& graph, std::span<const Edge> edges) -> Node& {
    return graph.add(std::move(params), edges);
  });
}

void setNode(Device& device, Handle node, NodeParams params) {
  const LockedGraphs graphs(device);
  NodeParams& old = graphs->node(node).params;
  completeParams(params, &old);
  old = std::move(params);
}

void addAnyNode(const NodePlace& place, const AnyNode& any) {
  switch (any.type) {
    case NodeType::Child: return addChild(any.device, place, any.shared.graph);
    case NodeType::Conditional: return addConditional(any.device, place, any.shared.conditional);
    case NodeType::Alloc: return addAllocation(any.device, place, &any.shared.alloc);
    default: addNode(any.device, place, any.params());
  }
}

void graphAddMemAllocNode(Device& device, Handle* node, Handle graph, const Handle* dependencies,
                          size_t count, MemAllocNodeParams* parameters) {
  addAllocation(device, {node, graph, dependencies, nullptr, count}, parameters);
}

void graphAddChildGraphNode(Device& device, Handle* node, Handle graph, const Handle* dependencies,
                            size_t count, Handle child) {
  addChild(device, {node, graph, dependencies, nullptr, count}, {child});
}

void setAnyNode(Handle node, const AnyNode& any) {
  if (any.type != NodeType::Child) return setNode(any.device, node, any.params());
  const LockedGraphs graphs(any.device);
  Node& found = graphs->node(node);
  found.graph->replaceChild(found, graphs->graph(any.shared.graph.graph).clone());
}

void graphKernelNodeGetParams(Device& device, Handle handle, KernelNodeParams* parameters) {
  readNode<KernelWork>(device, handle, parameters, [](Node& node, KernelWork& work) {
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

BoxCopy copyOfNode(Device& device, Handle node) {
  return BoxCopy::of(LockedGraphs(device)->node(node).as<runtime::CopyWork>());
}

void graphMemsetNodeGetParams(Device& device, Handle node, MemsetParams* parameters) {
  readNode<runtime::FillWork>(device, node, parameters, [](Node&, const runtime::FillWork& work) {
    return MemsetParams{pointerTo(work.to.address),
                        work.to.rowPitch,
                        work.value,
                        work.elementBytes,
                        work.extent.width / work.elementBytes,
                        work.extent.height * work.extent.depth};
  });
}

void graphHostNodeGetParams(Device& device, Handle node, HostNodeParams* parameters) {
  readNode<runtime::HostWork>(device, node, parameters, [](Node&, const runtime::HostWork& work) {
    return HostNodeParams{work.function, work.data};
  });
}

void graphChildGraphNodeGetGraph(Device& device, Handle handle, Handle* graph) {
  readNode<runtime::ChildWork>(
      device, handle, graph, [](Node& node, const auto&) { return node.bodies.front()->handle(); });
}

void graphEventRecordNodeGetEvent(Device& device, Handle node, Handle* event) {
  readNode<runtime::RecordWork>(device, node, event,
                                [](Node&, const auto& work) { return work.event->handle(); });
}

void graphEventWaitNodeGetEvent(Device& device, Handle node, Handle* event) {
  readNode<runtime::WaitWork>(device, node, event,
                              [](Node&, const auto& work) { return work.event->handle(); });
}

void graphMemAllocNodeGetParams(Device& device, Handle handle, MemAllocNodeParams* parameters) {
  readNode<runtime::AllocWork>(device, handle, parameters, [](Node& node, const auto& work) {
    const runtime::GraphAllocation& memory = *work.allocation;
    if (!node.lent.has_value()) {
      auto& peers = node.lent.emplace<std::vector<MemAccessDesc>>();
      for (u32 ordinal = 0; ordinal < node.params.device->system().deviceCount(); ++ordinal) {
        const runtime::Permission allowed = memory.permissions().of(ordinal);
        if (ordinal != memory.ordinal() && allowed != runtime::Permission::None)
          peers.push_back({{LocationType::Device, static_cast<int>(ordinal)}, allowed});
      }
    }
    const auto& peers = std::any_cast<const std::vector<MemAccessDesc>&>(node.lent);
    const MemLocation location{LocationType::Device, static_cast<int>(memory.ordinal())};
    return MemAllocNodeParams{{AllocationType::Pinned, ShareableType::None, location},
                              peers.data(),
                              peers.size(),
                              memory.size(),
                              pointerTo(memory.address())};
  });
}

void graphMemFreeNodeGetParams(Device& device, Handle node, void** pointer) {
  readNode<runtime::FreeWork>(device, node, pointer, [](Node&, const auto& work) {
    return pointerTo(work.allocation->address());
  });
}

void graphKernelNodeGetAttribute(Device& device, Handle node, LaunchAttributeId id,
                                 LaunchAttributeValue* value) {
  readNode<KernelWork>(device, node, value,
                       [&](Node&, const KernelWork& work) { return attributeOf(work.config, id); });
}

void graphKernelNodeSetAttribute(Device& device, Handle node, LaunchAttributeId id,
                                 const LaunchAttributeValue* value) {
  changeAttributes(device, node, [&](Graphs&, runtime::LaunchConfig& config) {
    setAttribute(config, {id, deref(value)});
  });
}

void graphKernelNodeCopyAttributes(Device& device, Handle to, Handle from) {
  changeAttributes(device, to, [&](Graphs& graphs, runtime::LaunchConfig& config) {
    config.copyAttributes(graphs.node(from).as<KernelWork>().config);
  });
}

}  // namespace margay::shim
