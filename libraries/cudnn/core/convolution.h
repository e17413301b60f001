// Convolutions in any number of dimensions and any layout, and their gradients.
//
// The axes of x are the batch, the channels and then the spatial ones, and so are those of y. Those
// of w are y's channels, the channels of one group of x, and the spatial ones.
#pragma once

#include "libraries/cudnn/core/array.h"

namespace margay::libraries::cudnn {

/// Each list has an entry for each spatial axis.
struct Convolution {
  /// Rejects settings that no convolution has.
  void check() const;
  /// The lengths of y. Rejects operands that do not fit each other.
  Dims outputFor(const Dims& x, const Dims& w) const;
  void checkOperands(const Dims& x, const Dims& w, const Dims& y) const;

  Dims padBefore, padAfter, strides, dilations;
  bool flipped = false;  ///< Otherwise it is a cross-correlation.
};

/// Each pass computes one of x, w and y, or its gradient, from the other two. They are in that
/// order.
enum class Pass : u8 { BackwardData, BackwardFilter, Forward };

double costOfConvolution(const Dims& w, const Dims& y);

template <class T>
void convolve(const Convolution& convolution, Pass pass, const Array<T>& x, Array<T> w,
              const Array<T>& y);

}  // namespace margay::libraries::cudnn
