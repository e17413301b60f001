// Graphs as wholes, their edges, and user objects.
#include <algorithm>
#include <fstream>

#include "cuda_shim/common/graph/locked_graphs.h"

namespace margay::cudart {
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

Status graphCreate(Handle* graph, u32 flags) {
  return graphApi([&](Graphs& graphs) {
    require(graph != nullptr && flags == 0);
    *graph = graphs.create().handle();
  });
}

Status graphDestroy(Handle graph) {
  return graphApi([&](Graphs& graphs) { graphs.take(graph); });
}

Status graphClone(Handle* clone, Handle graph) {
  return graphApi([&](Graphs& graphs) {
    require(clone != nullptr);
    *clone = graphs.keep(graphs.graph(graph).clone()).handle();
  });
}

Status graphNodeFindInClone(Handle* node, Handle original, Handle clone) {
  return graphApi([&](Graphs& graphs) {
    deref(node) = deref(graphs.graph(clone).findTwin(graphs.node(original).handle)).handle;
  });
}

Status graphDebugDotPrint(Handle graph, const char* path, u32 flags) {
  return api([&](Device& device) {
    require(path != nullptr);
    std::string text;
    withGraphs(device, [&](Graphs& graphs) { text = describe(graphs.graph(graph), flags != 0); });
    require((std::ofstream(path) << text << std::flush).good(), Status::OperatingSystem);
  });
}

Status graphConditionalHandleCreate(Handle* condition, Handle graph, u32 initial, u32 flags) {
  return graphApi([&](Graphs& graphs) {
    require(condition != nullptr && (flags & ~kConditionAssignsDefault) == 0);
    *condition = graphs.graph(graph).addCondition({initial, flags != 0});
  });
}

Status graphDestroyNode(Handle node) {
  return graphApi([&](Graphs& graphs) {
    Node& found = graphs.node(node);
    found.graph->remove(found);
  });
}

Status graphNodeGetType(Handle node, runtime::NodeType* type) {
  return graphApi([&](Graphs& graphs) { deref(type) = typeOf(graphs.node(node).params.work); });
}

Status graphGetNodes(Handle graph, Handle* nodes, size_t* count) {
  return graphApi(
      [&](Graphs& graphs) { giveEdges(graphs.graph(graph).nodes(), nodes, nullptr, count); });
}

Status graphGetRootNodes(Handle graph, Handle* nodes, size_t* count) {
  return graphApi([&](Graphs& graphs) {
    std::vector<Edge> roots;
    for (const auto& node : graphs.graph(graph).nodes()) {
      if (node->dependencies.empty()) roots.push_back({node.get()});
    }
    giveEdges(roots, nodes, nullptr, count);
  });
}

Status graphGetEdges(Handle graph, Handle* from, Handle* to, EdgeData* data, size_t* count) {
  return graphApi([&](Graphs& graphs) {
    require((from == nullptr) == (to == nullptr));
    std::vector<Edge> sources, targets;
    for (const auto& node : graphs.graph(graph).nodes()) {
      for (const Edge& edge : node->dependents) {
        sources.push_back({node.get(), edge.data});
        targets.push_back({edge.node});
      }
    }
    size_t room = deref(count);
    giveEdges(sources, from, data, &room);
    giveEdges(targets, to, nullptr, count);
  });
}

Status graphGetEdgesPlain(Handle graph, Handle* from, Handle* to, size_t* count) {
  return graphGetEdges(graph, from, to, nullptr, count);
}

Status graphNodeGetDependencies(Handle node, Handle* nodes, EdgeData* data, size_t* count) {
  return graphApi(
      [&](Graphs& graphs) { giveEdges(graphs.node(node).dependencies, nodes, data, count); });
}

Status graphNodeGetDependenciesPlain(Handle node, Handle* nodes, size_t* count) {
  return graphNodeGetDependencies(node, nodes, nullptr, count);
}

Status graphNodeGetDependents(Handle node, Handle* nodes, EdgeData* data, size_t* count) {
  return graphApi(
      [&](Graphs& graphs) { giveEdges(graphs.node(node).dependents, nodes, data, count); });
}

Status graphNodeGetDependentsPlain(Handle node, Handle* nodes, size_t* count) {
  return graphNodeGetDependents(node, nodes, nullptr, count);
}

Status graphAddDependencies(Handle graph, const Handle* from, const Handle* to,
                            const EdgeData* data, size_t count) {
  return graphApi(
      [&](Graphs& graphs) { graphs.graph(graph).connect(linksOf(graphs, from, to, data, count)); });
}

Status graphAddDependenciesPlain(Handle graph, const Handle* from, const Handle* to, size_t count) {
  return graphAddDependencies(graph, from, to, nullptr, count);
}

Status graphRemoveDependencies(Handle graph, const Handle* from, const Handle* to,
                               const EdgeData* data, size_t count) {
  return graphApi([&](Graphs& graphs) {
    graphs.graph(graph).disconnect(linksOf(graphs, from, to, data, count));
  });
}

Status graphRemoveDependenciesPlain(Handle graph, const Handle* from, const Handle* to,
                                    size_t count) {
  return graphRemoveDependencies(graph, from, to, nullptr, count);
}

Status userObjectCreate(Handle* object, void* data, void (*destroy)(void*), u32 references,
                        u32 flags) {
  return graphApi([&](Graphs& graphs) {
    require(object != nullptr && flags == kUserObjectNoDestructorSync);
    *object = graphs.createUserObject({destroy, data}, references);
  });
}

Status userObjectRetain(Handle object, u32 count) {
  return graphApi([&](Graphs& graphs) { graphs.retain(object, count); });
}

Status userObjectRelease(Handle object, u32 count) {
  return graphApi([&](Graphs& graphs) { graphs.release(object, count); });
}

Status graphRetainUserObject(Handle graph, Handle object, u32 count, u32 flags) {
  return graphApi([&](Graphs& graphs) {
    require((flags & ~kUserObjectMove) == 0);
    graphs.retain(graphs.graph(graph), object, count, flags != 0);
  });
}

Status graphReleaseUserObject(Handle graph, Handle object, u32 count) {
  return graphApi([&](Graphs& graphs) { graphs.release(graphs.graph(graph), object, count); });
}

}  // namespace margay::cudart
