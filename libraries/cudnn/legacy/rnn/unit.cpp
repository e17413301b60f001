#include "libraries/cudnn/legacy/rnn/unit.h"

#include <cmath>
#include <numeric>

namespace margay::libraries::cudnn::legacy {
namespace {

/// The elements of gates that are worth a worker's waking.
constexpr s64 kGrain = 4096;

template <class T>
T sigmoid(T x) {
  return 1 / (1 + std::exp(-x));
}

template <class T>
void addTo(T* sums, const T* terms, s64 count) {
  for (s64 i = 0; i < count; ++i) sums[i] += terms[i];
}

template <class T>
void copyRows(const Matrix<T>& to, const Matrix<T>& from) {
  for (s64 row = 0; row < to.rows; ++row) std::copy_n(from.row(row), to.columns, to.row(row));
}

/// Starts each row at the bias, if there is one.
template <class T>
void startAtBias(const Matrix<T>& sums, const T* weights, s64 place) {
  for (s64 row = 0; row < sums.rows; ++row) {
    if (place < 0) {
      std::fill_n(sums.row(row), sums.columns, T{});
    } else {
      std::copy_n(weights + place, sums.columns, sums.row(row));
    }
  }
}

/// A cell is clipped where it is used, so the last state has it whole.
template <class T>
T clipped(const Network& net, T cell) {
  return net.clips
             ? std::clamp(cell, static_cast<T>(net.lowestCell), static_cast<T>(net.highestCell))
             : cell;
}

/// In the order of the unit's members.
std::array<s64, 7> reservedWidths(const Network& net) {
  const s64 projected = net.projects() ? 1 : 0;
  return {net.gateWidth(),
          net.output,
          net.gates() > 1 ? net.hidden : 0,
          projected * net.hidden,
          projected * net.output,
          net.gateWidth(),
          net.cell == Cell::Gru ? net.gateWidth() : 0};
}

}  // namespace

template <class T>
s64 Unit<T>::reservedWidth(const Network& network) {
  const auto widths = reservedWidths(network);
  return std::accumulate(widths.begin(), widths.end(), s64{});
}

template <class T>
Unit<T>::Unit(const Network& network, const Packing& packing, s64 index, T* reserve)
    : net_(network),
      packing_(packing),
      places_(network.placesOf(index)),
      reversed_(index % network.directions != 0) {
  const auto widths = reservedWidths(network);
  const std::array members{&gates_,      &lastHidden_, &extra_,     &unprojected_,
                           &dProjected_, &dGates_,     &dRecurrent_};
  for (size_t at = 0; at < members.size(); ++at) {
    *members[at] = {reserve, packing.rows(), widths[at]};
    reserve += packing.rows() * widths[at];
  }
  if (network.cell != Cell::Gru) dRecurrent_ = dGates_;
}

template <class T>
Matrix<T> Unit<T>::recurrentIn(T* weights) const {
  return {weights + places_.recurrent, net_.gateWidth(), net_.output};
}

template <class T>
Matrix<T> Unit<T>::projectionIn(T* weights) const {
  return {weights + places_.projection, net_.output, net_.hidden};
}

template <class T>
void Unit<T>::activate(s64 row, const T* recurrent, T* cell, T* result) const {
  const s64 size = net_.hidden;
  for (s64 i = 0; i < size; ++i) {
    T* gate = gates_.row(row) + i;
    const auto sumOf = [&](s64 index) { return gate[index * size] + recurrent[index * size + i]; };
    if (net_.cell == Cell::Lstm) {
      const T input = gate[0] = sigmoid(sumOf(0)), forget = gate[size] = sigmoid(sumOf(1));
      const T candidate = gate[2 * size] = std::tanh(sumOf(2)),
              output = gate[3 * size] = sigmoid(sumOf(3));
      extra_.row(row)[i] = cell[i];
      cell[i] = forget * clipped(net_, cell[i]) + input * candidate;
      result[i] = output * std::tanh(clipped(net_, cell[i]));
    } else if (net_.cell == Cell::Gru) {
      const T reset = gate[0] = sigmoid(sumOf(0)), update = gate[size] = sigmoid(sumOf(1));
      const T recalled = extra_.row(row)[i] = recurrent[2 * size + i];
      const T candidate = gate[2 * size] = std::tanh(gate[2 * size] + reset * recalled);
      result[i] = (1 - update) * candidate + update * lastHidden_.row(row)[i];
    } else {
      result[i] = gate[0] = net_.cell == Cell::Tanh ? std::tanh(sumOf(0)) : std::max(sumOf(0), T{});
    }
  }
}

template <class T>
void Unit<T>::forward(T* weights, const Matrix<T>& x, const Matrix<T>& y,
                      const State<T>& state) const {
  const s64 width = net_.gateWidth();
  startAtBias(gates_, weights, places_.inputBias);
  if (places_.input >= 0) {
    multiply(gates_, x, Matrix<T>{weights + places_.input, width, x.columns}.transposed(), 1);
  } else {
    for (s64 at = 0; at < x.rows * net_.gates(); ++at)
      addTo(gates_.data + at * x.columns, x.row(at / net_.gates()), x.columns);
  }
  const Array<T> room = Array<T>::fresh({packing_.batch(), width});
  for (s64 count = 0; count < packing_.steps(); ++count) {
    const s64 first = packing_.firstRowOf(stepAt(count)), rows = packing_.rowsOf(stepAt(count));
    const Matrix<T> hidden = state.hidden.someRows(0, rows), recurrent{room.data, rows, width};
    const Matrix<T> result = net_.projects() ? unprojected_.someRows(first, rows) : hidden;
    copyRows(lastHidden_.someRows(first, rows), hidden);
    startAtBias(recurrent, weights, places_.recurrentBias);
    multiply(recurrent, hidden, recurrentIn(weights).transposed(), 1);
    parallelRanges(rows, kGrain / width, [&](s64 begin, s64 end) {
      for (s64 at = begin; at < end; ++at)
        activate(first + at, recurrent.row(at), state.cell.row(at), result.row(at));
    });
    if (net_.projects()) multiply(hidden, result, projectionIn(weights).transposed());
    copyRows(y.someRows(first, rows), hidden);
  }
}

template <class T>
void Unit<T>::differentiate(s64 row, const T* dResult, T* dCell, T* direct) const {
  const s64 size = net_.hidden;
  for (s64 i = 0; i < size; ++i) {
    const T* gate = gates_.row(row) + i;
    T* dGate = dGates_.row(row) + i;
    if (net_.cell == Cell::Lstm) {
      const T input = gate[0], forget = gate[size], candidate = gate[2 * size],
              output = gate[3 * size];
      const T last = extra_.row(row)[i], squashed = std::tanh(forget * last + input * candidate);
      const T slope = dCell[i] + dResult[i] * output * (1 - squashed * squashed);
      dGate[0] = slope * candidate * input * (1 - input);
      dGate[size] = slope * last * forget * (1 - forget);
      dGate[2 * size] = slope * input * (1 - candidate * candidate);
      dGate[3 * size] = dResult[i] * squashed * output * (1 - output);
      dCell[i] = slope * forget;
    } else if (net_.cell == Cell::Gru) {
      const T reset = gate[0], update = gate[size], candidate = gate[2 * size];
      const T slope = dGate[2 * size] = dResult[i] * (1 - update) * (1 - candidate * candidate);
      T* dRecurrent = dRecurrent_.row(row) + i;
      dRecurrent[0] = dGate[0] = slope * extra_.row(row)[i] * reset * (1 - reset);
      dRecurrent[size] = dGate[size] =
          dResult[i] * (lastHidden_.row(row)[i] - candidate) * update * (1 - update);
      dRecurrent[2 * size] = slope * reset;
      direct[i] = dResult[i] * update;
    } else if (net_.cell == Cell::Tanh) {
      dGate[0] = dResult[i] * (1 - gate[0] * gate[0]);
    } else {
      dGate[0] = gate[0] > 0 ? dResult[i] : 0;
    }
  }
}

template <class T>
void Unit<T>::backward(T* weights, const Matrix<T>& dy, const Matrix<T>& dx,
                       const State<T>& state) const {
  const s64 width = net_.gateWidth();
  const Array<T> room = Array<T>::fresh({packing_.batch(), net_.hidden});
  for (s64 count = packing_.steps(); count-- > 0;) {
    const s64 first = packing_.firstRowOf(stepAt(count)), rows = packing_.rowsOf(stepAt(count));
    const Matrix<T> dHidden = state.hidden.someRows(0, rows);
    for (s64 at = 0; at < rows; ++at) addTo(dHidden.row(at), dy.row(first + at), net_.output);
    const Matrix<T> dResult = net_.projects() ? Matrix<T>{room.data, rows, net_.hidden} : dHidden;
    if (net_.projects()) {
      copyRows(dProjected_.someRows(first, rows), dHidden);
      multiply(dResult, dHidden, projectionIn(weights));
    }
    parallelRanges(rows, kGrain / width, [&](s64 begin, s64 end) {
      for (s64 at = begin; at < end; ++at)
        differentiate(first + at, dResult.row(at), state.cell.row(at), dHidden.row(at));
    });
    multiply(dHidden, dRecurrent_.someRows(first, rows), recurrentIn(weights),
             net_.cell == Cell::Gru ? 1 : 0);
  }
  if (places_.input >= 0)
    return multiply(dx, dGates_, {weights + places_.input, width, dx.columns}, 1);
  for (s64 at = 0; at < dx.rows * net_.gates(); ++at)
    addTo(dx.row(at / net_.gates()), dGates_.data + at * dx.columns, dx.columns);
}

template <class T>
void Unit<T>::addWeightGradients(T* gradients, const Matrix<T>& x) const {
  const s64 width = net_.gateWidth();
  if (places_.input >= 0)
    multiply({gradients + places_.input, width, x.columns}, dGates_.transposed(), x, 1);
  multiply(recurrentIn(gradients), dRecurrent_.transposed(), lastHidden_, 1);
  if (net_.projects()) multiply(projectionIn(gradients), dProjected_.transposed(), unprojected_, 1);
  for (s64 row = 0; row < x.rows; ++row) {
    if (places_.inputBias >= 0) addTo(gradients + places_.inputBias, dGates_.row(row), width);
    if (places_.recurrentBias >= 0)
      addTo(gradients + places_.recurrentBias, dRecurrent_.row(row), width);
  }
}

template class Unit<float>;
template class Unit<double>;

}  // namespace margay::libraries::cudnn::legacy
