// Softmax and its logarithm.
#include "libraries/cudnn/core/pointwise.h"
#include "libraries/cudnn/core/reduction.h"
#include "libraries/cudnn/legacy/arguments.h"
#include "libraries/cudnn/legacy/calls.h"

namespace margay::libraries::cudnn::legacy {
namespace {

using enum Function;

/// Numbered as cudnnSoftmaxAlgorithm_t. Fast does not subtract the largest element first.
enum class Algorithm : int { Fast, Accurate, Logarithm };
/// Numbered as cudnnSoftmaxMode_t.
enum class Scope : int { Instance, Channel };

constexpr s64 kCostOfElement = 20;

/// The lengths of the sums.
Dims sumsOf(Algorithm algorithm, Scope scope, const Layout& y) {
  demand(isUpTo(algorithm, Algorithm::Logarithm) && isUpTo(scope, Scope::Channel),
         "the algorithm or the mode is unknown");
  demand(y.dims.size() > 1, "the tensors need an axis of channels");
  demandFloats(y);
  Dims dims = y.dims;
  std::fill(dims.begin() + 1, scope == Scope::Channel ? dims.begin() + 2 : dims.end(), 1);
  return dims;
}

void forward(Handle& handle, Algorithm algorithm, Scope scope, const void* alpha,
             TensorDescriptor& xIs, Data xAt, const void* beta, TensorDescriptor& yIs, Data yAt) {
  const Tensor x = xIs.at(xAt), y = yIs.at(yAt);
  demandAlike(x, y);
  const Dims dims = sumsOf(algorithm, scope, y);
  const Blend blend = blendFor(y, alpha, beta);
  launchFor(handle, y, costOf(y.count(), kCostOfElement), [=]<class T>(const Memory& memory, T) {
    Array<T> scores = load<T>(memory, x);
    if (algorithm != Algorithm::Fast)
      scores = map(Subtract, scores, reduce(Reduction::Max, scores, dims).values);
    const Array<T> powers = map(Exp, scores), sums = reduce(Reduction::Sum, powers, dims).values;
    store(memory, y,
          algorithm == Algorithm::Logarithm ? map(Subtract, scores, map(Log, sums))
                                            : map(Divide, powers, sums),
          blend);
  });
}

void backward(Handle& handle, Algorithm algorithm, Scope scope, const void* alpha,
              TensorDescriptor& yIs, Data yAt, TensorDescriptor& dyIs, Data dyAt, const void* beta,
              TensorDescriptor& dxIs, Data dxAt) {
  const Tensor yTensor = yIs.at(yAt), dyTensor = dyIs.at(dyAt), dx = dxIs.at(dxAt);
  demandAlike(yTensor, dx);
  demandAlike(dyTensor, dx);
  const Dims dims = sumsOf(algorithm, scope, dx);
  const Blend blend = blendFor(dx, alpha, beta);
  launchFor(handle, dx, costOf(dx.count(), kCostOfElement), [=]<class T>(const Memory& memory, T) {
    const Array<T> y = load<T>(memory, yTensor), dy = load<T>(memory, dyTensor);
    const auto sumOf = [&](const Array<T>& terms) {
      return reduce(Reduction::Sum, terms, dims).values;
    };
    store(memory, dx,
          algorithm == Algorithm::Logarithm
              ? map(Subtract, dy, map(Multiply, map(Exp, y), sumOf(dy)))
              : map(Multiply, y, map(Subtract, dy, sumOf(map(Multiply, y, dy)))),
          blend);
  });
}

}  // namespace

void addSoftmaxCalls(Calls& calls) {
  calls.add<forward>("cudnnSoftmaxForward");
  calls.add<backward>("cudnnSoftmaxBackward");
}

}  // namespace margay::libraries::cudnn::legacy
