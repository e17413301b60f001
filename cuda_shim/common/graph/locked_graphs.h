// What the entry points for graphs do around their work.
#pragma once

#include "cuda_shim/common/call.h"
#include "cuda_shim/common/graph/api.h"
#include "runtime/graph/graphs.h"

namespace margay::cudart {

using runtime::Graph;
using runtime::Graphs;
using runtime::Node;

template <class Body>
void withGraphs(Device& device, Body body) {
  Graphs& graphs = device.system().graphs();
  const std::lock_guard lock(graphs.mutex());
  body(graphs);
}

template <class Body>
Status graphApi(Body body) noexcept {
  return api([&](Device& device) { withGraphs(device, body); });
}

/// An array of nodes or edges that a program passes. No graph has more than this many.
template <class T>
std::span<T> listOf(T* first, size_t count) {
  require(count <= Graph::kMaxNodes * 16);
  return arrayOf(first, count);
}

inline EdgeData dataAt(const EdgeData* data, size_t index) {
  return data != nullptr ? data[index] : EdgeData{};
}

}  // namespace margay::cudart
