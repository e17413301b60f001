// Tensors of attention whose places depend on data: ragged ones, and caches in pages.
#pragma once

#include "libraries/cudnn/core/tensor.h"
#include "libraries/cudnn/graph/graph.h"

namespace margay::libraries::cudnn::graph {

/// What a ragged tensor has of one sequence of the batch. It is only as long as the next offset
/// leaves room for, which may be nothing.
Tensor sequenceOf(const Memory& memory, const Graph& graph, const Bindings& bindings, ValueId id,
                  s64 sequence);

/// The first `length` rows of one head of one sequence go into `rows`, whose lengths are 1, 1 and
/// those of a matrix.
template <class T>
void loadPages(const Memory& memory, const Tensor& container, const Tensor& table, s64 sequence,
               s64 head, s64 length, const Array<T>& rows);

}  // namespace margay::libraries::cudnn::graph
