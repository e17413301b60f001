// A matrix product whose rows, columns and depth each run over several axes with any strides.
//
// Every pass of a convolution is one. BLAS would need the windows of the input copied out into a
// matrix first, which for a 3x3 filter is nine times the input.
#pragma once

#include "libraries/cudnn/core/runs.h"

namespace margay::libraries::cudnn {

/// An axis has its strides in A, B and C, in that order.
struct Contraction {
  Axis groups;  ///< Independent products.
  Axes rows, columns, depth;
};

/// C = A B. No bit depends on the number of workers.
template <class T>
void contract(const Contraction& contraction, const T* a, const T* b, T* c);

}  // namespace margay::libraries::cudnn
