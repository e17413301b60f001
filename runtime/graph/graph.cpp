#include "runtime/graph/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runtime/graph/graphs.h"

namespace margay::runtime {
namespace {

constexpr u8 kProgrammaticEdge = 1;
constexpr u8 kLastKernelPort = 2;
constexpr u8 kProgrammaticPort = 1;
/// How many edges back an allocation looks for a free, which keeps building a graph linear.
constexpr size_t kReuseSearchEdges = 1024;

void checkEdgeData(const EdgeData& data, const NodeParams& from, const NodeParams& to) {
  if (data == EdgeData{}) return;
  require(data.reserved == EdgeData{}.reserved && data.toPort == 0 &&
          data.fromPort <= kLastKernelPort && data.type <= kProgrammaticEdge &&
          typeOf(from.work) == NodeType::Kernel);
  require(data.type == kProgrammaticEdge ? typeOf(to.work) == NodeType::Kernel
                                         : data.fromPort != kProgrammaticPort);
}

void checkDistinct(std::span<const Graph::Link> links) {
  std::set<std::pair<const Node*, const Node*>> seen;
  for (const Graph::Link& each : links) require(seen.emplace(each.from, each.to).second);
}

}  // namespace

Graph::Graph(Graphs& index) : index_(index) { index_.graphs_.emplace(handle_, this); }

Graph::~Graph() {
  for (const auto& node : nodes_) index_.nodes_.erase(node->handle);
  index_.graphs_.erase(handle_);
}

void Graph::link(Node& from, Node& to, const EdgeData& data) {
  edges_.emplace(Ends{from.handle, to.handle},
                 EdgePlaces{from.dependents.insert(from.dependents.end(), {&to, data}),
                            to.dependencies.insert(to.dependencies.end(), {&from, data})});
}

void Graph::unlink(Node& from, Node& to) {
  const EdgePlaces places = edges_.extract({from.handle, to.handle}).mapped();
  from.dependents.erase(places.dependent);
  to.dependencies.erase(places.dependency);
}

Node* Graph::findTwin(Handle original) const {
  const auto found = twins_.find(original);
  return found != twins_.end() ? found->second : nullptr;
}

void Graph::checkAdd(const NodeParams& params, std::span<const Edge> dependencies,
                     const Graph* body) const {
  std::set<const Node*> seen;
  for (const Edge& edge : dependencies) {
    require(edge.node->graph == this && seen.insert(edge.node).second);
    checkEdgeData(edge.data, edge.node->params, params);
  }
  if (const auto* free = std::get_if<FreeWork>(&params.work)) checkFree(*free);
  checkRoom(1 + (body != nullptr ? body->totalNodes_ : 0), body != nullptr ? body->height() : 0);
}

void Graph::checkRoom(u64 nodes, u32 height) const {
  const Graph* root = this;
  for (; root->owner_ != nullptr; root = root->owner_->graph) ++height;
  if (height >= kMaxDepth) refuse(fmt::format("nesting graphs more than {} deep", kMaxDepth));
  if (root->totalNodes_ + nodes > kMaxNodes)
    refuse(fmt::format("a graph of more than {} nodes", kMaxNodes));
}

void Graph::checkFree(const FreeWork& work) const {
  require(work.allocation != nullptr);
  const GraphAllocation::Users& users = work.allocation->users();
  require(!users.freers.contains(handle_) && !users.freers.contains(users.allocator) &&
          (users.allocator != handle_ || users.freers.empty()));
}

Node& Graph::add(NodeParams params, std::span<const Edge> dependencies) {
  checkAdd(params, dependencies);
  if (auto* alloc = std::get_if<AllocWork>(&params.work)) reuseFreed(*alloc, dependencies);
  Node& node = append(std::move(params));
  for (const Edge& edge : dependencies) link(*edge.node, node, edge.data);
  return node;
}

// The order of the two nodes lasts, since a graph with memory nodes can lose no edge.
void Graph::reuseFreed(AllocWork& work, std::span<const Edge> dependencies) {
  const auto spare = spare_.find(work.allocation->size());
  if (spare == spare_.end() || spare->second.empty()) return;
  std::vector<Edge> open(dependencies.begin(), dependencies.end());
  std::set<const Node*> seen;
  for (size_t next = 0; next < std::min(open.size(), kReuseSearchEdges); ++next) {
    const Node* node = open[next].node;
    if (!seen.insert(node).second) continue;
    if (spare->second.contains(node)) {
      const auto& freed = std::get<FreeWork>(node->params.work).allocation;
      if (freed->canStandFor(*work.allocation)) {
        spare->second.erase(node);
        freed->users().freers.erase(handle_);
        work.allocation = freed;
        return;
      }
    }
    const size_t room = kReuseSearchEdges - std::min(open.size(), kReuseSearchEdges);
    const size_t count = std::min(node->dependencies.size(), room);
    std::copy_n(node->dependencies.begin(), count, std::back_inserter(open));
  }
}

Node& Graph::append(NodeParams params) {
  Node& node = *nodes_.emplace_back(new Node{.graph = this, .params = std::move(params)});
  node.place = std::prev(nodes_.end());
  if (const auto* alloc = std::get_if<AllocWork>(&node.params.work)) {
    alloc->allocation->users().allocator = handle_;
    hasMemoryNodes_ = true;
  } else if (const auto* free = std::get_if<FreeWork>(&node.params.work)) {
    GraphAllocation::Users& users = free->allocation->users();
    users.freers.insert(handle_);
    if (users.allocator == handle_) spare_[free->allocation->size()].insert(&node);
    hasMemoryNodes_ = true;
  }
  index_.nodes_.emplace(node.handle, &node);
  count(1);
  return node;
}

void Graph::adopt(Node& node, std::unique_ptr<Graph> body) {
  body->owner_ = &node;
  count(static_cast<s64>(body->totalNodes_));
  node.bodies.push_back(std::move(body));
}

void Graph::count(s64 nodes) {
  totalNodes_ += static_cast<u64>(nodes);
  if (owner_ != nullptr) owner_->graph->count(nodes);
}

Node& Graph::addChild(Device& device, std::unique_ptr<Graph> body,
                      std::span<const Edge> dependencies) {
  const NodeParams params{&device, ChildWork{}};
  checkAdd(params, dependencies, body.get());
  Node& node = add(params, dependencies);
  adopt(node, std::move(body));
  return node;
}

Node& Graph::addConditional(Device& device, ConditionalWork work, u32 bodyCount,
                            std::span<const Edge> dependencies) {
  using enum ConditionalWork::Kind;
  require(bodyCount != 0 && (work.kind == Switch || (work.kind == If && bodyCount <= 2) ||
                             (work.kind == While && bodyCount == 1)));
  Condition& condition = findCondition(work.condition);
  require(!condition.used);
  checkRoom(bodyCount, 1);
  Node& node = add({&device, work}, dependencies);
  condition.used = true;
  for (u32 i = 0; i < bodyCount; ++i) adopt(node, std::make_unique<Graph>(index_));
  return node;
}

Condition& Graph::findCondition(Handle handle) {
  if (const auto found = conditions_.find(handle); found != conditions_.end()) return found->second;
  require(owner_ != nullptr);
  return owner_->graph->findCondition(handle);  // NOLINT(clang-analyzer-core.NullDereference)
}

Handle Graph::addCondition(Condition condition) {
  return conditions_.emplace(newHandle(), condition).first->first;
}

void Graph::replaceChild(Node& node, std::unique_ptr<Graph> body) {
  node.as<ChildWork>();
  checkAdd(node.params, {}, body.get());
  count(-static_cast<s64>(node.bodies.front()->totalNodes_));
  node.bodies.clear();
  adopt(node, std::move(body));
}

void Graph::remove(Node& node) {
  require(!hasMemoryNodes_, Status::NotSupported);
  while (!node.dependencies.empty()) unlink(*node.dependencies.front().node, node);
  while (!node.dependents.empty()) unlink(node, *node.dependents.front().node);
  if (const auto* conditional = std::get_if<ConditionalWork>(&node.params.work))
    findCondition(conditional->condition).used = false;
  count(-1);
  for (const auto& body : node.bodies) count(-static_cast<s64>(body->totalNodes_));
  index_.nodes_.erase(node.handle);
  twins_.erase(node.original);
  nodes_.erase(node.place);
}

void Graph::checkLink(const Link& link) const {
  require(link.from->graph == this && link.to->graph == this && link.from != link.to);
}

void Graph::connect(std::span<const Link> links) {
  checkDistinct(links);
  for (const Link& each : links) {
    checkLink(each);
    checkEdgeData(each.data, each.from->params, each.to->params);
    require(!edges_.contains({each.from->handle, each.to->handle}));
  }
  for (const Link& each : links) link(*each.from, *each.to, each.data);
}

void Graph::disconnect(std::span<const Link> links) {
  require(!hasMemoryNodes_ || links.empty(), Status::NotSupported);
  checkDistinct(links);
  for (const Link& each : links) {
    checkLink(each);
    const auto edge = edges_.find({each.from->handle, each.to->handle});
    require(edge != edges_.end() && edge->second.dependency->data == each.data);
  }
  for (const Link& each : links) unlink(*each.from, *each.to);
}

bool Graph::contains(NodeType type) const {
  return std::ranges::any_of(nodes_, [&](const auto& node) {
    return typeOf(node->params.work) == type ||
           std::ranges::any_of(node->bodies,
                               [&](const auto& body) { return body->contains(type); });
  });
}

bool Graph::isUnique() const {
  return contains(NodeType::Alloc) || contains(NodeType::Free) || contains(NodeType::Conditional);
}

u32 Graph::height() const {
  u32 below = 0;
  for (const auto& node : nodes_) {
    for (const auto& body : node->bodies) below = std::max(below, body->height());
  }
  return below + 1;
}

std::unique_ptr<Graph> Graph::clone() const {
  require(!isUnique(), Status::NotSupported);
  return copy();
}

std::unique_ptr<Graph> Graph::copy() const {
  auto twin = std::make_unique<Graph>(index_);
  twin->holdings_ = holdings_;
  twin->twins_.reserve(nodes_.size());
  twin->edges_.reserve(edges_.size());
  for (const auto& node : nodes_) {
    Node& added = twin->append(node->params);
    added.original = node->handle;
    for (const auto& body : node->bodies) twin->adopt(added, body->copy());
    twin->twins_.emplace(node->handle, &added);
  }
  for (const auto& node : nodes_) {
    for (const Edge& edge : node->dependencies)
      twin->link(*twin->findTwin(edge.node->handle), *twin->findTwin(node->handle), edge.data);
  }
  return twin;
}

}  // namespace margay::runtime
