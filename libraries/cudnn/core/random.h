// The random numbers of dropout. They are not a GPU's, whose order NVIDIA does not publish.
#pragma once

#include "emulator/base/scalars.h"

namespace margay::libraries::cudnn {

/// An endless sequence for each seed and offset, which can be entered anywhere.
struct RandomSequence {
  /// Writes a mask that starts at number `first`. Each element is `value` with the given
  /// probability, and otherwise 0.
  template <class T>
  void bernoulli(float probability, T value, s64 first, s64 count, T* mask) const;

  u64 seed = 0, offset = 0;
};

}  // namespace margay::libraries::cudnn
