#include "runtime/graph/capture.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "runtime/graph/graphs.h"

namespace margay::runtime {
namespace {

constinit thread_local CaptureMode threadMode = CaptureMode::Global;

void checkMode(CaptureMode mode) {
  require(mode >= CaptureMode::Global && mode <= CaptureMode::Relaxed);
}

/// A kernel that may overlap the one before it gets a programmatic edge from it.
void markOverlap(const Work& work, std::vector<Edge>& edges) {
  const auto* kernel = std::get_if<KernelWork>(&work);
  if (kernel == nullptr || !kernel->config.mayOverlap) return;
  for (Edge& edge : edges) {
    if (typeOf(edge.node->params.work) == NodeType::Kernel) edge.data = {.fromPort = 1, .type = 1};
  }
}

}  // namespace

void Frontier::add(Handle node, const EdgeData& edge) {
  if (!members.insert(node).second) return;
  nodes.push_back(node);
  data.push_back(edge);
}

template <class Predicate>
bool Captures::invalidateIf(Predicate applies) {
  bool found = false;
  for (auto& [key, member] : members_) {
    if (applies(key, member)) found = member.capture->invalidated = true;
  }
  return found;
}

/// Using the legacy stream would make it wait for the blocking streams that are being captured.
Captures::Member* Captures::findMember(const DeviceStream& stream) {
  const auto waitedFor = [&](const DeviceStream::Key& key, const Member& member) {
    return key.first == &stream.device && member.blocking;
  };
  require(!stream.stream.isLegacy() || !invalidateIf(waitedFor), Status::StreamCaptureImplicit);
  const auto found = members_.find(stream.key());
  return found != members_.end() ? &found->second : nullptr;
}

Captures::Member* Captures::validMember(const DeviceStream& stream) {
  Member* member = findMember(stream);
  require(member == nullptr ||
              (!member->capture->invalidated && graphs_.findGraph(member->capture->graph)),
          Status::StreamCaptureInvalidated);
  return member;
}

std::shared_ptr<Captures::Capture> Captures::findCapture(u64 id) const {
  for (const auto& [key, member] : members_) {
    if (member.capture->id == id) return member.capture;
  }
  return nullptr;
}

std::vector<Edge> Captures::edgesTo(const Graph& graph, const Frontier& frontier) const {
  std::vector<Edge> edges;
  for (size_t i = 0; i < frontier.nodes.size(); ++i) {
    Node& node = graphs_.node(frontier.nodes[i]);
    require(node.graph == &graph);
    edges.push_back({&node, frontier.data[i]});
  }
  return edges;
}

void Captures::begin(const DeviceStream& stream, CaptureMode mode, Handle graph,
                     const Frontier& frontier) {
  checkMode(mode);
  require(!stream.stream.isLegacy(), Status::StreamCaptureUnsupported);
  const std::lock_guard lock(graphs_.mutex());
  require(!members_.contains(stream.key()), Status::IllegalState);
  const bool fresh = graph == Handle::Null;
  const Graph& into = fresh ? graphs_.create() : graphs_.graph(graph);
  edgesTo(into, frontier);
  const auto capture = std::make_shared<Capture>(
      Capture{++lastId_, stream.key(), into.handle(), fresh, mode, std::this_thread::get_id()});
  members_.emplace(stream.key(), Member{capture, stream.stream.blocking, frontier});
  streamCount_ = members_.size();
}

Handle Captures::end(const DeviceStream& stream) {
  const std::lock_guard lock(graphs_.mutex());
  const auto found = members_.find(stream.key());
  require(found != members_.end(), Status::IllegalState);
  const std::shared_ptr<Capture> capture = found->second.capture;
  if (capture->origin != stream.key()) {
    capture->invalidated = true;
    throw Error(Status::StreamCaptureUnmatched);
  }
  Status status = Status::Success;
  if (capture->mode != CaptureMode::Relaxed && capture->thread != std::this_thread::get_id()) {
    status = Status::StreamCaptureWrongThread;
  } else if (capture->invalidated || graphs_.findGraph(capture->graph) == nullptr) {
    status = Status::StreamCaptureInvalidated;
  } else if (!isJoined(found->second)) {
    status = Status::StreamCaptureUnjoined;
  }
  close(*capture, status == Status::Success);
  require(status == Status::Success, status);
  return capture->graph;
}

/// Whether the origin stream has waited for whatever the other streams did last.
bool Captures::isJoined(const Member& origin) const {
  std::unordered_set<Handle> reached;
  for (std::vector<Handle> open = origin.frontier.nodes; !open.empty();) {
    const Node* node = graphs_.findNode(open.back());
    open.pop_back();
    if (node == nullptr || !reached.insert(node->handle).second) continue;
    for (const Edge& edge : node->dependencies) open.push_back(edge.node->handle);
  }
  return std::ranges::all_of(members_, [&](const auto& entry) {
    const Member& member = entry.second;
    return member.capture != origin.capture ||
           std::ranges::all_of(member.frontier.nodes, [&](Handle node) {
             return reached.contains(node) || graphs_.findNode(node) == nullptr;
           });
  });
}

void Captures::close(const Capture& capture, bool keepGraph) {
  if (!keepGraph && capture.ownsGraph) graphs_.discard(capture.graph);
  const u64 id = capture.id;
  std::erase_if(members_, [&](const auto& entry) { return entry.second.capture->id == id; });
  streamCount_ = members_.size();
}

CaptureInfo Captures::info(const DeviceStream& stream) {
  if (!any()) return {};
  const std::lock_guard lock(graphs_.mutex());
  const auto waitedFor = [&](const auto& entry) {
    return entry.first.first == &stream.device && entry.second.blocking;
  };
  require(!stream.stream.isLegacy() || std::ranges::none_of(members_, waitedFor),
          Status::StreamCaptureImplicit);
  const auto found = members_.find(stream.key());
  if (found == members_.end()) return {};
  const Capture& capture = *found->second.capture;
  if (capture.invalidated) return {CaptureStatus::Invalidated};
  return {CaptureStatus::Active, capture.id, capture.graph, &found->second.frontier};
}

void Captures::changeFrontier(const DeviceStream& stream, const Frontier& frontier, bool replace) {
  const std::lock_guard lock(graphs_.mutex());
  Member* member = validMember(stream);
  require(member != nullptr, Status::IllegalState);
  const std::vector<Edge> edges = edgesTo(graphs_.graph(member->capture->graph), frontier);
  if (replace) member->frontier = {};
  for (const Edge& edge : edges) member->frontier.add(edge.node->handle, edge.data);
}

CaptureMode Captures::exchangeMode(CaptureMode mode) {
  checkMode(mode);
  return std::exchange(threadMode, mode);
}

bool Captures::add(const DeviceStream& stream, Work work) {
  const std::lock_guard lock(graphs_.mutex());
  return append(stream, std::move(work)) != nullptr;
}

DevicePtr Captures::addAllocation(const DeviceStream& stream, AllocWork work) {
  const std::lock_guard lock(graphs_.mutex());
  Node* node = append(stream, std::move(work));
  if (node == nullptr) throw Error(Status::IllegalState);
  return node->as<AllocWork>().allocation->address();
}

Node* Captures::append(const DeviceStream& stream, Work work) {
  Member* member = validMember(stream);
  if (member == nullptr) return nullptr;
  Graph& graph = graphs_.graph(member->capture->graph);
  std::vector<Edge> edges = edgesTo(graph, member->frontier);
  markOverlap(work, edges);
  Node& node = graph.add({&stream.device, std::move(work)}, edges);
  member->frontier = {};
  member->frontier.add(node.handle);
  return &node;
}

std::optional<CapturePoint> Captures::pointOf(const DeviceStream& stream) {
  if (!any()) return std::nullopt;
  const std::lock_guard lock(graphs_.mutex());
  const Member* member = validMember(stream);
  if (member == nullptr) return std::nullopt;
  return CapturePoint{member->capture->id, member->frontier.nodes};
}

void Captures::join(const DeviceStream& stream, const CapturePoint& point) {
  const std::lock_guard lock(graphs_.mutex());
  const std::shared_ptr<Capture> capture = findCapture(point.capture);
  require(capture != nullptr);
  require(!capture->invalidated, Status::StreamCaptureInvalidated);
  if (stream.stream.isLegacy()) {
    capture->invalidated = true;
    throw Error(Status::StreamCaptureImplicit);
  }
  Member& member =
      members_.try_emplace(stream.key(), Member{capture, stream.stream.blocking}).first->second;
  streamCount_ = members_.size();
  if (member.capture != capture) {
    member.capture->invalidated = capture->invalidated = true;
    throw Error(Status::StreamCaptureMerge);
  }
  for (const Handle node : point.nodes) member.frontier.add(node);
}

void Captures::forbid(const DeviceStream& stream, Status status) {
  if (!any()) return;
  const std::lock_guard lock(graphs_.mutex());
  if (const Member* member = findMember(stream)) {
    member->capture->invalidated = true;
    throw Error(status);
  }
}

void Captures::forbid(const Device& device) {
  if (!any()) return;
  const std::lock_guard lock(graphs_.mutex());
  const auto onDevice = [&](const DeviceStream::Key& key, const Member&) {
    return key.first == &device;
  };
  require(!invalidateIf(onDevice), Status::StreamCaptureUnsupported);
}

void Captures::forbidUnsafeCall() {
  if (!any() || threadMode == CaptureMode::Relaxed) return;
  const std::lock_guard lock(graphs_.mutex());
  const auto objects = [](const DeviceStream::Key&, const Member& member) {
    const Capture& capture = *member.capture;
    return capture.thread == std::this_thread::get_id()
               ? capture.mode != CaptureMode::Relaxed
               : capture.mode == CaptureMode::Global && threadMode == CaptureMode::Global;
  };
  require(!invalidateIf(objects), Status::StreamCaptureUnsupported);
}

void Captures::refuseEvent(const CapturePoint& point) {
  const std::lock_guard lock(graphs_.mutex());
  const std::shared_ptr<Capture> capture = findCapture(point.capture);
  require(capture != nullptr);
  capture->invalidated = true;
  throw Error(Status::CapturedEvent);
}

void Captures::forget(const DeviceStream& stream) {
  if (!any()) return;
  const std::lock_guard lock(graphs_.mutex());
  const auto found = members_.find(stream.key());
  // A stream that was drawn in stays, since the origin must still wait for its work.
  if (found != members_.end() && found->second.capture->origin == stream.key())
    close(*found->second.capture, false);
}

void Captures::forget(const Device& device) {
  const std::lock_guard lock(graphs_.mutex());
  for (auto member = members_.begin(); member != members_.end();) {
    if (member->first.first == &device) {
      close(*member->second.capture, false);
      member = members_.begin();
    } else {
      ++member;
    }
  }
}

}  // namespace margay::runtime
