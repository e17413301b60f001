// Graphs as wholes, their edges, and user objects.
#include <algorithm>
#include <fstream>

#include "cuda_shim/common/graph/locked_graphs.h"

namespace margay::shim {
namespace {

using runtime::Edge;
using Links = std::vector<Graph::Link>;

Edge edgeTo(const Edge& edge) { return edge; }
Edge edgeTo(const std::unique_ptr<Node>& node) { return {node.get()}; }

/// Without an array it gives the count. With one, it fills as much as there is room for, clears the
/// rest, and gives the number filled.
template <class Range>
void giveEdges(const Range& edges, Handle* nodes, EdgeData* data, size_t* count) {
  const size_t room = deref(count);
  if (nodes == nullptr) {
    require(data == nullptr);
    *count = static_cast<size_t>(std::ranges::distance(edges));
    return;
  }
  require(room != 0);
  auto next = edges.begin();
  size_t filled = 0;
  for (size_t i = 0; i < room; ++i) {
    const Edge edge = next != edges.end() ? edgeTo(*next++) : Edge{};
    require(data != nullptr || edge.data == EdgeData{}, Status::LossyQuery);
    nodes[i] = edge.node != nullptr ? edge.node->handle : Handle::Null;
    if (data != nullptr) data[i] = edge.data;
    filled += edge.node != nullptr ? 1 : 0;
  }
  *count = filled;
}

Links linksOf(const Graphs& graphs, const Handle* from, const Handle* to, const EdgeData* data,
              size_t count) {
  const std::span sources = listOf(from, count), targets = listOf(to, count);
  Links links;
  links.reserve(count);
  for (size_t i = 0; i < count; ++i)
    links.push_back({&graphs.node(sources[i]), &graphs.node(targets[i]), dataAt(data, i)});
  return links;
}

}  // namespace

void graphCreate(Device& device, Handle* graph, u32 flags) {
  const LockedGraphs graphs(device);
  require(graph != nullptr && flags == 0);
  *graph = graphs->create().handle();
}

void graphDestroy(Device& device, Handle graph) { LockedGraphs(device)->take(graph); }

void graphClone(Device& device, Handle* clone, Handle graph) {
  const LockedGraphs graphs(device);
  require(clone != nullptr);
  *clone = graphs->keep(graphs->graph(graph).clone()).handle();
}

void graphNodeFindInClone(Device& device, Handle* node, Handle original, Handle clone) {
  const LockedGraphs graphs(device);
  deref(node) = deref(graphs->graph(clone).findTwin(graphs->node(original).handle)).handle;
}

void graphDebugDotPrint(Device& device, Handle graph, const char* path, u32 flags) {
  require(path != nullptr);
  const std::string text = describe(LockedGraphs(device)->graph(graph), flags != 0);
  require((std::ofstream(path) << text << std::flush).good(), Status::OperatingSystem);
}

void graphConditionalHandleCreate(Device& device, Handle* condition, Handle graph, u32 initial,
                                  u32 flags) {
  const LockedGraphs graphs(device);
  require(condition != nullptr && (flags & ~kConditionAssignsDefault) == 0);
  *condition = graphs->graph(graph).addCondition({initial, flags != 0});
}

void graphDestroyNode(Device& device, Handle node) {
  const LockedGraphs graphs(device);
  Node& found = graphs->node(node);
  found.graph->remove(found);
}

void graphNodeGetType(Device& device, Handle node, runtime::NodeType* type) {
  const LockedGraphs graphs(device);
  deref(type) = typeOf(graphs->node(node).params.work);
}

void graphGetNodes(Device& device, Handle graph, Handle* nodes, size_t* count) {
  const LockedGraphs graphs(device);
  giveEdges(graphs->graph(graph).nodes(), nodes, nullptr, count);
}

void graphGetRootNodes(Device& device, Handle graph, Handle* nodes, size_t* count) {
  const LockedGraphs graphs(device);
  std::vector<Edge> roots;
  for (const auto& node : graphs->graph(graph).nodes()) {
    if (node->dependencies.empty()) roots.push_back({node.get()});
  }
  giveEdges(roots, nodes, nullptr, count);
}

void graphGetEdges(Device& device, Handle graph, Handle* from, Handle* to, EdgeData* data,
                   size_t* count) {
  const LockedGraphs graphs(device);
  require((from == nullptr) == (to == nullptr));
  std::vector<Edge> sources, targets;
  for (const auto& node : graphs->graph(graph).nodes()) {
    for (const Edge& edge : node->dependents) {
      sources.push_back({node.get(), edge.data});
      targets.push_back({edge.node});
    }
  }
  size_t room = deref(count);
  giveEdges(sources, from, data, &room);
  giveEdges(targets, to, nullptr, count);
}

void graphGetEdgesPlain(Device& device, Handle graph, Handle* from, Handle* to, size_t* count) {
  graphGetEdges(device, graph, from, to, nullptr, count);
}

void graphNodeGetDependencies(Device& device, Handle node, Handle* nodes, EdgeData* data,
                              size_t* count) {
  const LockedGraphs graphs(device);
  giveEdges(graphs->node(node).dependencies, nodes, data, count);
}

void graphNodeGetDependenciesPlain(Device& device, Handle node, Handle* nodes, size_t* count) {
  graphNodeGetDependencies(device, node, nodes, nullptr, count);
}

void graphNodeGetDependents(Device& device, Handle node, Handle* nodes, EdgeData* data,
                            size_t* count) {
  const LockedGraphs graphs(device);
  giveEdges(graphs->node(node).dependents, nodes, data, count);
}

void graphNodeGetDependentsPlain(Device& device, Handle node, Handle* nodes, size_t* count) {
  graphNodeGetDependents(device, node, nodes, nullptr, count);
}

void graphAddDependencies(Device& device, Handle graph, const Handle* from, const Handle* to,
                          const EdgeData* data, size_t count) {
  const LockedGraphs graphs(device);
  graphs->graph(graph).connect(linksOf(*graphs, from, to, data, count));
}

void graphAddDependenciesPlain(Device& device, Handle graph, const Handle* from, const Handle* to,
                               size_t count) {
  graphAddDependencies(device, graph, from, to, nullptr, count);
}

void graphRemoveDependencies(Device& device, Handle graph, const Handle* from, const Handle* to,
                             const EdgeData* data, size_t count) {
  const LockedGraphs graphs(device);
  graphs->graph(graph).disconnect(linksOf(*graphs, from, to, data, count));
}

void graphRemoveDependenciesPlain(Device& device, Handle graph, const Handle* from,
                                  const Handle* to, size_t count) {
  graphRemoveDependencies(device, graph, from, to, nullptr, count);
}

void userObjectCreate(Device& device, Handle* object, void* data, void (*destroy)(void*),
                      u32 references, u32 flags) {
  const LockedGraphs graphs(device);
  require(object != nullptr && flags == kUserObjectNoDestructorSync);
  *object = graphs->createUserObject({destroy, data}, references);
}

void userObjectRetain(Device& device, Handle object, u32 count) {
  LockedGraphs(device)->retain(object, count);
}

void userObjectRelease(Device& device, Handle object, u32 count) {
  LockedGraphs(device)->release(object, count);
}

void graphRetainUserObject(Device& device, Handle graph, Handle object, u32 count, u32 flags) {
  const LockedGraphs graphs(device);
  require((flags & ~kUserObjectMove) == 0);
  graphs->retain(graphs->graph(graph), object, count, flags != 0);
}

void graphReleaseUserObject(Device& device, Handle graph, Handle object, u32 count) {
  const LockedGraphs graphs(device);
  graphs->release(graphs->graph(graph), object, count);
}

}  // namespace margay::shim
