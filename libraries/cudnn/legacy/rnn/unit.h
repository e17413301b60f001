// Runs one direction of one layer of an RNN over a packed batch, forward and backward.
#pragma once

#include "libraries/cudnn/core/matrix.h"
#include "libraries/cudnn/legacy/rnn/network.h"
#include "libraries/cudnn/legacy/rnn/sequences.h"

namespace margay::libraries::cudnn::legacy {

/// A row for each sequence, in the packing's order. It holds the state, or else its gradient.
template <class T>
struct State {
  Matrix<T> hidden, cell;
};

template <class T>
class Unit {
 public:
  /// The elements that a unit keeps in the reserve space for each row of the batch.
  static s64 reservedWidth(const Network& network);

  Unit(const Network& network, const Packing& packing, s64 index, T* reserve);

  /// Leaves the final state in `state`.
  void forward(T* weights, const Matrix<T>& x, const Matrix<T>& y, const State<T>& state) const;
  /// Adds to `dx`, and leaves the gradient of the first state in `state`.
  void backward(T* weights, const Matrix<T>& dy, const Matrix<T>& dx, const State<T>& state) const;
  /// After `backward`, adds to the gradients of the weights.
  void addWeightGradients(T* gradients, const Matrix<T>& x) const;

 private:
  s64 stepAt(s64 count) const { return reversed_ ? packing_.steps() - 1 - count : count; }
  Matrix<T> recurrentIn(T* weights) const;
  Matrix<T> projectionIn(T* weights) const;
  /// `recurrent` is what the last state adds to the gates.
  void activate(s64 row, const T* recurrent, T* cell, T* result) const;
  /// From the gradient of the result. `direct` gets what reaches the last state other than by a
  /// matrix.
  void differentiate(s64 row, const T* dResult, T* dCell, T* direct) const;

  const Network& net_;
  const Packing& packing_;
  WeightPlaces places_;
  bool reversed_;
  // These are in the reserve space, with a row for each of the batch's.
  Matrix<T> gates_, lastHidden_;
  Matrix<T> extra_;  ///< An LSTM's last cell, or what the last state adds to a GRU's candidate.
  Matrix<T> unprojected_, dProjected_;
  Matrix<T> dGates_, dRecurrent_;  ///< They differ only in a GRU.
};

extern template class Unit<float>;
extern template class Unit<double>;

}  // namespace margay::libraries::cudnn::legacy
