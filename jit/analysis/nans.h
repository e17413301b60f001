// Where an f32 NaN must be given the GPU's bits, which is only where they can be seen.
#pragma once

#include "jit/ssa/graph.h"

namespace margay::jit {

class Nans {
 public:
  explicit Nans(const Graph& graph);

  /// Whether a NaN in this value stands for the canonical one, whatever its bits.
  bool isLoose(ValueId id) const { return loose_[id]; }
  /// Whether a node may take loose arguments as they are.
  bool takesLoose(ValueId id) const { return takesLoose_[id]; }

 private:
  std::vector<bool> loose_, takesLoose_;
};

}  // namespace margay::jit
