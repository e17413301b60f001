#include "libraries/cudnn/core/convolution.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "libraries/common/jobs.h"
#include "libraries/cudnn/core/contraction.h"
#include "libraries/cudnn/core/status.h"

namespace margay::libraries::cudnn {
namespace {

constexpr size_t kSpatial = 2;  ///< The first spatial axis.

/// The same elements amid zeros, so that indexes a little outside the spatial axes may be read.
template <class T>
Array<T> amidZeros(const Array<T>& array, const Dims& before, const Dims& after) {
  Dims dims = array.dims;
  for (size_t at = 0; at < before.size(); ++at) dims[kSpatial + at] += before[at] + after[at];
  if (dims == array.dims) return array;
  Array<T> result = Array<T>::fresh(dims, array.strides);
  result.assign(Array<T>::scalar(0));
  for (size_t at = 0; at < before.size(); ++at)
    result = result.part(kSpatial + at, before[at], array.dims[kSpatial + at]);
  result.assign(array);
  return result;
}

/// The axes of the forward pass, with their strides in x, w and y.
template <class T>
Contraction forwardAxes(const Convolution& convolution, const Array<T>& x, const Array<T>& w,
                        const Array<T>& y) {
  const s64 inputs = w.dims[1], groups = x.dims[1] / inputs, outputs = w.dims[0] / groups;
  Contraction axes{
      .groups = {groups, {inputs * x.strides[1], outputs * w.strides[0], outputs * y.strides[1]}},
      .rows = {{x.dims[0], {x.strides[0], 0, y.strides[0]}}},
      .columns = {{outputs, {0, w.strides[0], y.strides[1]}}},
      .depth = {{inputs, {x.strides[1], w.strides[1], 0}}}};
  for (size_t at = 0, axis = kSpatial; axis < x.dims.size(); ++at, ++axis) {
    axes.rows.push_back(
        {y.dims[axis], {x.strides[axis] * convolution.strides[at], 0, y.strides[axis]}});
    axes.depth.push_back(
        {w.dims[axis], {x.strides[axis] * convolution.dilations[at], w.strides[axis], 0}});
  }
  return axes;
}

void swapOperands(Contraction& contraction, size_t one, size_t other) {
  std::swap(contraction.groups.strides[one], contraction.groups.strides[other]);
  for (Axes* axes : {&contraction.rows, &contraction.columns, &contraction.depth}) {
    for (Axis& axis : *axes) std::swap(axis.strides[one], axis.strides[other]);
  }
}

/// On one spatial axis, the indexes of x that are a whole number of strides apart. The same taps of
/// the filter reach them all, and those are evenly spaced.
struct Phase {
  Phase(const Convolution& convolution, size_t at, s64 first, s64 length, s64 filter) {
    const s64 stride = convolution.strides[at], dilation = convolution.dilations[at];
    const s64 padded = first + convolution.padBefore[at];
    count = (length - first + stride - 1) / stride;
    tapStep = stride / std::gcd(stride, dilation);
    while (firstTap < filter && (padded - firstTap * dilation) % stride != 0) ++firstTap;
    taps = (filter - firstTap + tapStep - 1) / tapStep;
    firstOutput = (padded - firstTap * dilation) / stride;
    outputStep = -tapStep * dilation / stride;
  }

  s64 count, taps, firstTap = 0, tapStep;
  /// The index in y that the first tap links with the first of x, and how each later tap changes
  /// it.
  s64 firstOutput, outputStep;
};

/// Each phase of x is a convolution of y that has no stride.
template <class T>
void backwardData(const Convolution& convolution, const Array<T>& x, const Array<T>& w,
                  const Array<T>& unpadded) {
  const size_t rank = convolution.strides.size();
  Dims before(rank), after(rank), phases(rank);
  for (size_t at = 0, axis = kSpatial; at < rank; ++at, ++axis) {
    const s64 stride = convolution.strides[at], pad = convolution.padBefore[at];
    before[at] = std::max<s64>((w.dims[axis] - 1) * convolution.dilations[at] - pad, 0) / stride;
    after[at] = std::max<s64>((x.dims[axis] - 1 + pad) / stride + 1 - unpadded.dims[axis], 0);
    phases[at] = std::min(stride, x.dims[axis]);
  }
  const Array<T> y = amidZeros(unpadded, before, after);
  Contraction axes = forwardAxes(convolution, x, w, y);
  std::swap(axes.columns[0], axes.depth[0]);
  swapOperands(axes, 0, 2);
  for (s64 index = 0; index < productOf(phases); ++index) {
    const T *from = y.data, *filter = w.data;
    Array<T> to = x;
    s64 rest = index;
    for (size_t at = 0, axis = kSpatial; at < rank; rest /= phases[at], ++at, ++axis) {
      const Phase phase(convolution, at, rest % phases[at], x.dims[axis], w.dims[axis]);
      to = to.part(axis, rest % phases[at], phase.count);
      to.strides[axis] *= convolution.strides[at];
      axes.rows[at + 1] = {phase.count, {y.strides[axis], 0, to.strides[axis]}};
      axes.depth[at + 1] = {
          phase.taps, {phase.outputStep * y.strides[axis], phase.tapStep * w.strides[axis], 0}};
      if (phase.taps == 0) continue;
      from += phase.firstOutput * y.strides[axis];
      filter += phase.firstTap * w.strides[axis];
    }
    if (countOf(axes.depth) == 0) {
      to.assign(Array<T>::scalar(0));
    } else {
      contract(axes, from, filter, to.data);
    }
  }
}

}  // namespace

void Convolution::check() const {
  const size_t rank = strides.size();
  demand(rank > 0 && rank <= kMostAxes - kSpatial && padBefore.size() == rank &&
             padAfter.size() == rank && dilations.size() == rank,
         "each spatial axis needs its padding, stride and dilation");
  const auto within = [](const Dims& list, s64 least) {
    return std::ranges::min(list) >= least &&
           std::ranges::max(list) <= std::numeric_limits<int>::max();
  };
  demand(within(padBefore, 0) && within(padAfter, 0), "padding must not be negative");
  demand(within(strides, 1) && within(dilations, 1), "strides and dilations must be positive");
}

Dims Convolution::outputFor(const Dims& x, const Dims& w) const {
  demand(x.size() == kSpatial + strides.size() && w.size() == x.size(),
         "the tensors must have the convolution's number of dimensions");
  demand(x[1] % w[1] == 0 && w[0] % (x[1] / w[1]) == 0,
         "the channels must divide into the filter's groups");
  Dims y{x[0], w[0]};
  double paddedCount = costOf(x[0], x[1]);
  for (size_t at = 0, axis = kSpatial; axis < x.size(); ++at, ++axis) {
    const s64 padded = x[axis] + padBefore[at] + padAfter[at];
    demand(w[axis] - 1 <= (padded - 1) / dilations[at], "the filter must fit the padded input");
    y.push_back((padded - 1 - (w[axis] - 1) * dilations[at]) / strides[at] + 1);
    paddedCount *= static_cast<double>(padded);
  }
  if (paddedCount > kMostElements) refuse("padded tensors of more than 2^48 elements");
  return y;
}

void Convolution::checkOperands(const Dims& x, const Dims& w, const Dims& y) const {
  demand(outputFor(x, w) == y, "the output must have the lengths that the convolution gives");
}

double costOfConvolution(const Dims& w, const Dims& y) {
  return costOf(productOf(y), productOf(w) / w[0]);
}

template <class T>
void convolve(const Convolution& convolution, Pass pass, const Array<T>& x, Array<T> w,
              const Array<T>& y) {
  for (size_t axis = kSpatial; convolution.flipped && axis < w.dims.size(); ++axis) {
    w.data += (w.dims[axis] - 1) * w.strides[axis];
    w.strides[axis] *= -1;
  }
  if (pass == Pass::BackwardData) return backwardData(convolution, x, w, y);
  const Array<T> padded = amidZeros(x, convolution.padBefore, convolution.padAfter);
  const T* corner = padded.data;
  for (size_t at = 0; at < convolution.padBefore.size(); ++at)
    corner -= convolution.padBefore[at] * padded.strides[kSpatial + at];
  Contraction axes = forwardAxes(convolution, padded, w, y);
  if (pass == Pass::Forward) return contract(axes, corner, w.data, y.data);
  std::swap(axes.rows, axes.depth);
  swapOperands(axes, 1, 2);
  contract(axes, corner, y.data, w.data);
}

template void convolve(const Convolution&, Pass, const Array<float>&, Array<float>,
                       const Array<float>&);
template void convolve(const Convolution&, Pass, const Array<double>&, Array<double>,
                       const Array<double>&);

}  // namespace margay::libraries::cudnn
