// Dropout, alone and between the layers of an RNN.
#pragma once

#include "libraries/cudnn/core/random.h"
#include "libraries/cudnn/legacy/arguments.h"

namespace margay::libraries::cudnn::legacy {

struct Dropout {
  /// Rejects a dropout that has no states to draw from.
  void demandStates() const;
  /// Gives a forward pass numbers that no other has had. The backward pass makes the mask again.
  RandomSequence draw(const Memory& memory) const;
  /// Drops some elements and scales the rest, by the sequence's numbers from `first` on.
  template <class T>
  Array<T> apply(const RandomSequence& sequence, s64 first, const Array<T>& x) const;

  float probability = 0;
  Out<RandomSequence> states;
  u64 seed = 0;
};

struct DropoutDescriptor : Object {
  Dropout dropout;
};

}  // namespace margay::libraries::cudnn::legacy
