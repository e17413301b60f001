#include "runtime/graph/graphs.h"

#include <climits>

#include "runtime/stream/callback_thread.h"

namespace margay::runtime {
namespace {

void checkCount(u32 count) { require(count != 0 && count <= INT_MAX); }

void letGo(Holding& holding, u32 count) {
  require(count <= holding.count);
  holding.count -= count;
  if (holding.count == 0) holding.object.reset();
}

}  // namespace

Graph& Graphs::keep(std::unique_ptr<Graph> graph) {
  const Handle handle = graph->handle();
  return *owned_.emplace(handle, std::move(graph)).first->second;
}

std::unique_ptr<Graph> Graphs::take(Handle graph) {
  auto entry = owned_.extract(graph);
  require(!entry.empty());
  return std::move(entry.mapped());
}

Graph* Graphs::findGraph(Handle handle) const {
  const auto found = graphs_.find(handle);
  return found != graphs_.end() ? found->second : nullptr;
}

Graph& Graphs::graph(Handle handle) const {
  Graph* found = findGraph(handle);
  require(found != nullptr);
  return *found;
}

Node* Graphs::findNode(Handle handle) const {
  const auto found = nodes_.find(handle);
  return found != nodes_.end() ? found->second : nullptr;
}

Node& Graphs::node(Handle handle) const {
  Node* found = findNode(handle);
  require(found != nullptr);
  return *found;
}

Handle Graphs::createUserObject(HostWork destroy, u32 references) {
  require(destroy.function != nullptr);
  checkCount(references);
  const Handle handle = newHandle();
  const auto end = [&callbacks = callbacks_, table = std::weak_ptr(userObjects_), handle,
                    destroy](const void*) {
    const auto objects = table.lock();
    if (!objects) return;
    objects->remove(handle);
    callbacks.post([destroy] { destroy.function(destroy.data); }, {});
  };
  const std::shared_ptr<const void> life(this, end);
  return userObjects_->add(std::make_shared<UserObject>(UserObject{life, {life, references}}),
                           handle);
}

auto Graphs::userObject(Handle handle)
    -> std::pair<std::shared_ptr<UserObject>, std::shared_ptr<const void>> {
  std::shared_ptr<UserObject> object = userObjects_->find(handle);
  std::shared_ptr<const void> life = object ? object->life.lock() : nullptr;
  require(life != nullptr);
  return {std::move(object), std::move(life)};
}

void Graphs::retain(Handle object, u32 count) {
  checkCount(count);
  const auto [found, life] = userObject(object);
  found->own = {life, found->own.count + count};
}

void Graphs::release(Handle object, u32 count) {
  checkCount(count);
  const auto [found, life] = userObject(object);
  letGo(found->own, count);
}

void Graphs::retain(Graph& graph, Handle object, u32 count, bool move) {
  checkCount(count);
  const auto [found, life] = userObject(object);
  if (move) letGo(found->own, count);
  Holding& holding = graph.holdings()[object];
  holding = {life, holding.count + count};
}

void Graphs::release(Graph& graph, Handle object, u32 count) {
  checkCount(count);
  const auto found = graph.holdings().find(object);
  require(found != graph.holdings().end());
  letGo(found->second, count);
  if (found->second.count == 0) graph.holdings().erase(found);
}

}  // namespace margay::runtime
