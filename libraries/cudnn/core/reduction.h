// Reduces an array along some of its axes.
#pragma once

#include "libraries/cudnn/core/array.h"

namespace margay::libraries::cudnn {

/// Numbered as cudnnReduceTensorOp_t.
enum class Reduction : int { Sum, Product, Min, Max, AbsMax, Mean, Norm1, Norm2, NonzeroProduct };

constexpr bool choosesElement(Reduction reduction) {
  return reduction >= Reduction::Min && reduction <= Reduction::AbsMax;
}

template <class T>
struct Reduced {
  Array<T> values;
  /// If the reduction chooses an element: for each value, the number of the first such element
  /// among those that were reduced to it.
  std::vector<s64> choices;
};

/// Reduces the axes that have the length 1 in `dims`. The result is packed. Unless it propagates
/// NaN, a reduction that chooses an element passes over one.
template <class T>
Reduced<T> reduce(Reduction reduction, const Array<T>& x, const Dims& dims,
                  bool propagatesNan = true);

}  // namespace margay::libraries::cudnn
