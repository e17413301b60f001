// The batched matrix product of a graph.
#pragma once

#include <array>

#include "libraries/cudnn/core/array.h"

namespace margay::libraries::cudnn::graph {

/// As a Multiply node, whose result has the lengths `dims`.
template <class T>
Array<T> multiplyBatch(const Array<T>& a, const Array<T>& b, const std::array<Array<T>, 3>& sizes,
                       double padding, const Dims& dims);

}  // namespace margay::libraries::cudnn::graph
