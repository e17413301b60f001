#include "libraries/cudnn/legacy/activation.h"

#include "libraries/cudnn/legacy/calls.h"

namespace margay::libraries::cudnn::legacy {
namespace {

using Mode = Activation::Mode;

constexpr s64 kCostOfElement = 10;

void setActivation(ActivationDescriptor& descriptor, Mode mode, NanMode nanMode,
                   double coefficient) {
  demand(isUpTo(mode, Mode::Swish) && isUpTo(nanMode, NanMode::Propagate),
         "the activation or the treatment of NaN is unknown");
  descriptor.activation = {mode, nanMode, coefficient, descriptor.activation.swishBeta};
}

void getActivation(ActivationDescriptor& descriptor, Mode* mode, NanMode* nanMode,
                   double* coefficient) {
  deref(mode) = descriptor.activation.mode;
  deref(nanMode) = descriptor.activation.nanMode;
  deref(coefficient) = descriptor.activation.coefficient;
}

void setSwishBeta(ActivationDescriptor& descriptor, double beta) {
  descriptor.activation.swishBeta = beta;
}

void getSwishBeta(ActivationDescriptor& descriptor, double* beta) {
  deref(beta) = descriptor.activation.swishBeta;
}

Activation standingAlone(const ActivationDescriptor& descriptor) {
  demand(descriptor.activation.mode != Mode::Identity, "the identity is only for fused calls");
  return descriptor.activation;
}

void forward(Handle& handle, ActivationDescriptor& how, const void* alpha, TensorDescriptor& xIs,
             Data xAt, const void* beta, TensorDescriptor& yIs, Data yAt) {
  const Tensor x = xIs.at(xAt), y = yIs.at(yAt);
  demandAlike(x, y);
  const Blend blend = blendFor(y, alpha, beta);
  const Pointwise pointwise = standingAlone(how).forward();
  launchFor(handle, y, costOf(y.count(), kCostOfElement), [=]<class T>(const Memory& memory, T) {
    store(memory, y, map(pointwise, load<T>(memory, x)), blend);
  });
}

/// Where it can, it goes by the output, since the forward call may have overwritten its input.
template <class T>
Array<T> gradient(const Activation& activation, const Memory& memory, const Tensor& x,
                  const Tensor& yTensor, const Array<T>& dy) {
  using enum Function;
  Pointwise pointwise = activation.forward();
  if (activation.mode == Mode::Swish) {
    pointwise.function = SwishGradient;
    return map(pointwise, load<T>(memory, x), dy);
  }
  const Array<T> y = load<T>(memory, yTensor), zero = Array<T>::scalar(0),
                 one = Array<T>::scalar(1);
  const Array<T> coefficient = Array<T>::scalar(activation.coefficient);
  switch (activation.mode) {
    case Mode::Sigmoid: return map(Multiply, dy, map(Multiply, y, map(Subtract, one, y)));
    case Mode::Tanh: return map(Multiply, dy, map(Subtract, one, map(Multiply, y, y)));
    case Mode::Elu:
      return map(Select, dy, map(Multiply, dy, map(Add, y, coefficient)), map(Greater, y, zero));

    case Mode::ClippedRelu:
      return map(Select, zero, map(ReluGradient, y, dy),
                 map(Greater, load<T>(memory, x), coefficient));
    default: return map(ReluGradient, y, dy);
  }
}

void backward(Handle& handle, ActivationDescriptor& how, const void* alpha, TensorDescriptor& yIs,
              Data yAt, TensorDescriptor& dyIs, Data dyAt, TensorDescriptor& xIs, Data xAt,
              const void* beta, TensorDescriptor& dxIs, Data dxAt) {
  const Tensor y = yIs.at(yAt), dy = dyIs.at(dyAt), x = xIs.at(xAt), dx = dxIs.at(dxAt);
  for (const Tensor* other : {&y, &dy, &x}) demandAlike(*other, dx);
  const Blend blend = blendFor(dx, alpha, beta);
  const Activation activation = standingAlone(how);
  launchFor(handle, dx, costOf(dx.count(), kCostOfElement), [=]<class T>(const Memory& memory, T) {
    store(memory, dx, gradient(activation, memory, x, y, load<T>(memory, dy)), blend);
  });
}

}  // namespace

Pointwise Activation::forward() const {
  using enum Function;
  Pointwise pointwise(
      std::array{Sigmoid, Relu, Tanh, Relu, Elu, Identity, Swish}.at(static_cast<size_t>(mode)));
  pointwise.propagatesNan = nanMode == NanMode::Propagate;
  if (mode == Mode::ClippedRelu) pointwise.upper = coefficient;
  pointwise.factor = mode == Mode::Swish ? swishBeta : coefficient;
  return pointwise;
}

void addActivationCalls(Calls& calls) {
  addDescriptor<ActivationDescriptor>(calls, "Activation");
  calls.add<setActivation>("cudnnSetActivationDescriptor");
  calls.add<getActivation>("cudnnGetActivationDescriptor");
  calls.add<setSwishBeta>("cudnnSetActivationDescriptorSwishBeta");
  calls.add<getSwishBeta>("cudnnGetActivationDescriptorSwishBeta");
  calls.add<forward>("cudnnActivationForward");
  calls.add<backward>("cudnnActivationBackward");
}

}  // namespace margay::libraries::cudnn::legacy
