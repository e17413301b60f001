// Stream capture.
#include <algorithm>

#include "cuda_shim/common/graph/locked_graphs.h"

namespace margay::shim {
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

void streamBeginCapture(Device& device, StreamHandle stream, CaptureMode mode) {
  device.system().captures().begin(streamOf(device, stream), mode);
}

void streamBeginCaptureToGraph(Device& device, StreamHandle stream, Handle graph,
                               const Handle* nodes, const EdgeData* data, size_t count,
                               CaptureMode mode) {
  require(graph != Handle::Null);
  device.system().captures().begin(streamOf(device, stream), mode, graph,
                                   frontierOf(nodes, data, count));
}

void streamEndCapture(Device& device, StreamHandle stream, Handle* graph) {
  if (graph != nullptr) *graph = Handle::Null;
  const Handle captured = device.system().captures().end(streamOf(device, stream));
  if (graph != nullptr) *graph = captured;
}

void streamIsCapturing(Device& device, StreamHandle stream, CaptureStatus* status) {
  streamGetCaptureId(device, stream, status, nullptr);
}

void streamGetCaptureId(Device& device, StreamHandle stream, CaptureStatus* status, u64* id) {
  streamGetCaptureInfo(device, stream, status, id, nullptr, nullptr, nullptr, nullptr);
}

void streamGetCaptureInfo(Device& device, StreamHandle stream, CaptureStatus* status, u64* id,
                          Handle* graph, const Handle** nodes, const EdgeData** data,
                          size_t* count) {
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
}

void streamGetCaptureInfoPlain(Device& device, StreamHandle stream, CaptureStatus* status, u64* id,
                               Handle* graph, const Handle** nodes, size_t* count) {
  streamGetCaptureInfo(device, stream, status, id, graph, nodes, nullptr, count);
}

void streamUpdateCaptureDependencies(Device& device, StreamHandle stream, const Handle* nodes,
                                     const EdgeData* data, size_t count, u32 flags) {
  require((flags & ~kSetCaptureDependencies) == 0);
  device.system().captures().changeFrontier(streamOf(device, stream),
                                            frontierOf(nodes, data, count), flags != 0);
}

void streamUpdateCaptureDependenciesPlain(Device& device, StreamHandle stream, const Handle* nodes,
                                          size_t count, u32 flags) {
  streamUpdateCaptureDependencies(device, stream, nodes, nullptr, count, flags);
}

void threadExchangeStreamCaptureMode(CaptureMode* mode) {
  runtime::processSystem();
  *mode = runtime::Captures::exchangeMode(deref(mode));
}

}  // namespace margay::shim
