// What a recurrent network is made of, and where its weights lie.
#pragma once

#include "libraries/cudnn/legacy/dropout.h"

namespace margay::libraries::cudnn::legacy {

/// Numbered as cudnnRNNMode_t. An LSTM's gates are input, forget, candidate and output, and a GRU's
/// are reset, update and candidate.
enum class Cell : int { Relu, Tanh, Lstm, Gru };
/// Numbered as cudnnRNNBiasMode_t.
enum class Biases : int { None, Input, Both, Recurrent };

/// Where a unit's parts start in the weight space, in elements, or -1 for a part that it lacks.
/// Each matrix has a row for each element of its result, one gate's after another's.
struct WeightPlaces {
  s64 input = -1, recurrent = -1, projection = -1, inputBias = -1, recurrentBias = -1;
};

/// A *unit* is one direction of one layer, which NVIDIA calls a pseudo-layer.
struct Network {
  s64 gates() const { return cell == Cell::Lstm ? 4 : cell == Cell::Gru ? 3 : 1; }
  s64 gateWidth() const { return gates() * hidden; }
  s64 units() const { return layers * directions; }
  bool projects() const { return output != hidden; }
  s64 inputOf(s64 layer) const { return layer == 0 ? input : output * directions; }

  /// The matrices of all the units come first, and then all their biases.
  WeightPlaces placesOf(s64 unit) const;
  s64 weightCount() const;

  Cell cell{};
  Biases biases{};
  bool skipsInput = false;  ///< The first layer adds its input to each gate, with no matrix.
  Type type{};
  /// The lengths of the input, of a gate or an LSTM's cell, and of a unit's state and output.
  s64 input = 0, hidden = 0, output = 0;
  s64 layers = 0, directions = 1;
  bool clips = false;
  double lowestCell = 0, highestCell = 0;
  Dropout dropout;
};

}  // namespace margay::libraries::cudnn::legacy
