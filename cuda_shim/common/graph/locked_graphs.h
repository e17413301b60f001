// The process's graphs under their lock, and the lists of nodes that programs pass.
#pragma once

#include <mutex>

#include "cuda_shim/common/graph/api.h"
#include "runtime/graph/graphs.h"

namespace margay::shim {

using runtime::Graph;
using runtime::Graphs;
using runtime::Node;

class LockedGraphs {
 public:
  explicit LockedGraphs(Device& device)
      : graphs_(device.system().graphs()), lock_(graphs_.mutex()) {}

  Graphs& operator*() const { return graphs_; }
  Graphs* operator->() const { return &graphs_; }

 private:
  Graphs& graphs_;
  const std::lock_guard<std::mutex> lock_;
};

/// An array of nodes or edges that a program passes. No graph has more than this many.
template <class T>
std::span<T> listOf(T* first, size_t count) {
  require(count <= Graph::kMaxNodes * 16);
  return arrayOf(first, count);
}

inline EdgeData dataAt(const EdgeData* data, size_t index) {
  return data != nullptr ? data[index] : EdgeData{};
}

}  // namespace margay::shim
