// Stream capture.
#include <algorithm>

#include "cuda_shim/common/graph/locked_graphs.h"

namespace margay::cudart {
namespace {

using runtime::CaptureMode;
using runtime::CaptureStatus;

runtime::Frontier frontierOf(const Handle* nodes, const EdgeData* data, size_t count) {
  runtime::Frontier frontier;
  size_t index = 0;
  for (const Handle node : listOf(nodes, count)) frontier.add(node, dataAt(data, index++));
  return frontier;
}

}  // namespace

Status streamBeginCapture(StreamHandle stream, CaptureMode mode) {
  return api(
      [&](Device& device) { device.system().captures().begin(streamOf(device, stream), mode); });
}

Status streamBeginCaptureToGraph(StreamHandle stream, Handle graph, const Handle* nodes,
                                 const EdgeData* data, size_t count, CaptureMode mode) {
  return api([&](Device& device) {
    require(graph != Handle::Null);
    device.system().captures().begin(streamOf(device, stream), mode, graph,
                                     frontierOf(nodes, data, count));
  });
}

Status streamEndCapture(StreamHandle stream, Handle* graph) {
  return api([&](Device& device) {
    if (graph != nullptr) *graph = Handle::Null;
    const Handle captured = device.system().captures().end(streamOf(device, stream));
    if (graph != nullptr) *graph = captured;
  });
}

Status streamIsCapturing(StreamHandle stream, CaptureStatus* status) {
  return streamGetCaptureId(stream, status, nullptr);
}

Status streamGetCaptureId(StreamHandle stream, CaptureStatus* status, u64* id) {
  return streamGetCaptureInfo(stream, status, id, nullptr, nullptr, nullptr, nullptr);
}

Status streamGetCaptureInfo(StreamHandle stream, CaptureStatus* status, u64* id, Handle* graph,
                            const Handle** nodes, const EdgeData** data, size_t* count) {
  return api([&](Device& device) {
    require(data == nullptr || nodes != nullptr);
    const runtime::CaptureInfo info = device.system().captures().info(streamOf(device, stream));
    deref(status) = info.status;
    if (info.status != CaptureStatus::Active) return;
    const runtime::Frontier& frontier = *info.frontier;
    const auto isPlain = [](const EdgeData& edge) { return edge == EdgeData{}; };
    require(nodes == nullptr || data != nullptr || std::ranges::all_of(frontier.data, isPlain),
            Status::LossyQuery);
    if (id != nullptr) *id = info.id;
    if (graph != nullptr) *graph = info.graph;
    if (nodes != nullptr) *nodes = frontier.nodes.data();
    if (data != nullptr) *data = frontier.data.data();
    if (count != nullptr) *count = frontier.nodes.size();
  });
}

Status streamGetCaptureInfoPlain(StreamHandle stream, CaptureStatus* status, u64* id, Handle* graph,
                                 const Handle** nodes, size_t* count) {
  return streamGetCaptureInfo(stream, status, id, graph, nodes, nullptr, count);
}

Status streamUpdateCaptureDependencies(StreamHandle stream, const Handle* nodes,
                                       const EdgeData* data, size_t count, u32 flags) {
  return api([&](Device& device) {
    require((flags & ~kSetCaptureDependencies) == 0);
    device.system().captures().changeFrontier(streamOf(device, stream),
                                              frontierOf(nodes, data, count), flags != 0);
  });
}

Status streamUpdateCaptureDependenciesPlain(StreamHandle stream, const Handle* nodes, size_t count,
                                            u32 flags) {
  return streamUpdateCaptureDependencies(stream, nodes, nullptr, count, flags);
}

Status threadExchangeStreamCaptureMode(CaptureMode* mode) {
  return query([&](Device&) { *mode = runtime::Captures::exchangeMode(deref(mode)); });
}

}  // namespace margay::cudart
