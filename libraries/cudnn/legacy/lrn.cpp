// Local response normalisation, which divides by a power of the nearby channels' sum of squares.
#include "libraries/cudnn/core/pointwise.h"
#include "libraries/cudnn/legacy/arguments.h"
#include "libraries/cudnn/legacy/calls.h"

namespace margay::libraries::cudnn::legacy {
namespace {

using enum Function;

constexpr s64 kCostOfElement = 40;

/// For each channel, the sum from `behind` channels before it to `ahead` channels after it.
template <class T>
Array<T> windowSums(const Array<T>& x, s64 behind, s64 ahead) {
  Dims dims = x.dims;
  dims[1] += behind + ahead;
  const Array<T> padded = Array<T>::filled(dims, 0);
  padded.part(1, behind, x.dims[1]).assign(x);
  Array<T> sums = padded.part(1, 0, x.dims[1]);
  for (s64 shift = 1; shift <= behind + ahead; ++shift)
    sums = map(Add, sums, padded.part(1, shift, x.dims[1]));
  return sums;
}

struct Lrn {
  s64 behind() const { return (size - 1) / 2; }
  s64 ahead() const { return size / 2; }

  template <class T>
  Array<T> baseFor(const Array<T>& x) const {
    const Array<T> squares = windowSums(map(Multiply, x, x), behind(), ahead());
    return map(Add, map(Multiply, squares, Array<T>::scalar(alpha / size)), Array<T>::scalar(k));
  }

  unsigned size = 5;
  double alpha = 1e-4, beta = 0.75, k = 2;
};

struct LrnDescriptor : Object {
  Lrn lrn;
};

void setLrn(LrnDescriptor& descriptor, unsigned size, double alpha, double beta, double k) {
  demand(size >= 1 && size <= 16 && k >= 1e-5 && beta >= 0.01,
         "the window must be of 1 to 16 channels, k at least 1e-5 and beta at least 0.01");
  descriptor.lrn = {size, alpha, beta, k};
}

void getLrn(LrnDescriptor& descriptor, unsigned* size, double* alpha, double* beta, double* k) {
  if (size != nullptr) *size = descriptor.lrn.size;
  if (alpha != nullptr) *alpha = descriptor.lrn.alpha;
  if (beta != nullptr) *beta = descriptor.lrn.beta;
  if (k != nullptr) *k = descriptor.lrn.k;
}

void check(int mode, const Layout& y) {
  demand(mode == 0, "the mode is unknown");
  demand(y.dims.size() > 1, "the tensors need an axis of channels");
  demandFloats(y);
}

void forward(Handle& handle, LrnDescriptor& how, int mode, const void* alpha, TensorDescriptor& xIs,
             Data xAt, const void* beta, TensorDescriptor& yIs, Data yAt) {
  const Tensor xTensor = xIs.at(xAt), y = yIs.at(yAt);
  demandAlike(xTensor, y);
  check(mode, y);
  const Blend blend = blendFor(y, alpha, beta);
  const Lrn lrn = how.lrn;
  launchFor(handle, y, costOf(y.count(), kCostOfElement), [=]<class T>(const Memory& memory, T) {
    const Array<T> x = load<T>(memory, xTensor);
    store(memory, y, map(Multiply, x, map(Power, lrn.baseFor(x), Array<T>::scalar(-lrn.beta))),
          blend);
  });
}

void backward(Handle& handle, LrnDescriptor& how, int mode, const void* alpha,
              TensorDescriptor& yIs, Data yAt, TensorDescriptor& dyIs, Data dyAt,
              TensorDescriptor& xIs, Data xAt, const void* beta, TensorDescriptor& dxIs,
              Data dxAt) {
  const Tensor y = yIs.at(yAt), dyTensor = dyIs.at(dyAt), xTensor = xIs.at(xAt), dx = dxIs.at(dxAt);
  for (const Tensor* other : {&y, &dyTensor, &xTensor}) demandAlike(*other, dx);
  check(mode, dx);
  const Blend blend = blendFor(dx, alpha, beta);
  const Lrn lrn = how.lrn;
  launchFor(handle, dx, costOf(dx.count(), kCostOfElement), [=]<class T>(const Memory& memory, T) {
    const Array<T> x = load<T>(memory, xTensor), dy = load<T>(memory, dyTensor),
                   base = lrn.baseFor(x);
    const Array<T> direct = map(Multiply, dy, map(Power, base, Array<T>::scalar(-lrn.beta)));
    const Array<T> shares = map(Divide, map(Multiply, dy, load<T>(memory, y)), base);
    const Array<T> weight = map(Multiply, x, Array<T>::scalar(2 * lrn.alpha * lrn.beta / lrn.size));
    const Array<T> indirect = map(Multiply, weight, windowSums(shares, lrn.ahead(), lrn.behind()));
    store(memory, dx, map(Subtract, direct, indirect), blend);
  });
}

}  // namespace

void addLrnCalls(Calls& calls) {
  addDescriptor<LrnDescriptor>(calls, "LRN");
  calls.add<setLrn>("cudnnSetLRNDescriptor");
  calls.add<getLrn>("cudnnGetLRNDescriptor");
  calls.add<forward>("cudnnLRNCrossChannelForward");
  calls.add<backward>("cudnnLRNCrossChannelBackward");
}

}  // namespace margay::libraries::cudnn::legacy
