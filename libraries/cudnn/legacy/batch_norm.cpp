// Batch normalisation, with the sum and the activation that may follow it.
#include <cmath>

#include "libraries/cudnn/legacy/activation.h"
#include "libraries/cudnn/legacy/calls.h"
#include "libraries/cudnn/legacy/channels.h"

namespace margay::libraries::cudnn::legacy {
namespace {

/// Numbered as cudnnBatchNormMode_t.
enum class Mode : int { PerActivation, Spatial, SpatialPersistent };
/// Numbered as cudnnBatchNormOps_t.
enum class Fusion : int { None, Activation, SumAndActivation };

constexpr s64 kCostOfElement = 4;

using PerChannel = std::vector<double>;

Layout parametersFor(const Layout& x, Mode mode) {
  demand(isUpTo(mode, Mode::SpatialPersistent), "the mode is unknown");
  demand(x.dims.size() > 1, "the tensors need an axis of channels");
  demandFloats(x);
  Dims dims = x.dims;
  dims[0] = 1;
  if (mode != Mode::PerActivation) std::fill(dims.begin() + 2, dims.end(), 1);
  return {x.type == Type::F64 ? Type::F64 : Type::F32, dims, packedStrides(dims, x.strides)};
}

struct Statistics {
  PerChannel mean, inverseDeviation;
};

/// What every pass has.
struct Normalisation {
  Normalisation(Mode mode, Tensor input, const TensorDescriptor& parameters, Data scaleAt,
                double epsilon)
      : x(std::move(input)), scale(parameters.at(scaleAt)), epsilon(epsilon) {
    demandAlike(scale, parametersFor(x, mode));
    demand(epsilon >= 0, "epsilon must not be negative");
  }

  double cost() const { return costOf(x.count(), kCostOfElement); }
  Channels channels() const { return {x, scale.dims}; }
  /// All the parameters have the scale's layout.
  Tensor parameter(Data data) const {
    demand(data.address != 0, "a parameter's pointer is null");
    return {scale, data.address};
  }
  /// Two parameters that are both given, or both left out.
  std::array<Tensor, 2> pair(Data one, Data other) const {
    if (!one && !other) return {};
    return {parameter(one), parameter(other)};
  }

  PerChannel read(const Memory& memory, const Tensor& tensor) const {
    const Array<double> array = load<double>(memory, tensor).packed(channels().order());
    return {array.data, array.data + array.count()};
  }
  void write(const Memory& memory, const Tensor& tensor, PerChannel values,
             Blend blend = {}) const {
    const Dims strides = packedStrides(scale.dims, channels().order());
    store(memory, tensor, Array<double>{scale.dims, strides, values.data(), {}}, blend);
  }
  PerChannel inverseRoots(PerChannel variances) const {
    for (double& variance : variances) variance = 1 / std::sqrt(variance + epsilon);
    return variances;
  }

  template <class T>
  Array<T> loadPacked(const Memory& memory, const Tensor& tensor) const {
    return load<T>(memory, tensor).packed(channels().order());
  }
  template <class T>
  Array<T> packedRoomFor(const Memory& memory, const Tensor& tensor, Blend blend) const {
    const Dims order = channels().order();
    const bool suits = tensor.strides == packedStrides(tensor.dims, order);
    return suits ? roomFor<T>(memory, tensor, blend) : Array<T>::fresh(tensor.dims, order);
  }

  Tensor x, scale;
  double epsilon;
};

template <class T>
Array<T> narrowed(const PerChannel& values) {
  Array<T> result = Array<T>::fresh({std::ssize(values)});
  std::ranges::transform(values, result.data, [](double value) { return static_cast<T>(value); });
  return result;
}

/// The means and the variances.
template <class T>
std::array<PerChannel, 2> momentsOf(const Channels& channels, const T* x) {
  const PerChannel means = channels.means([=](s64 at, s64) { return double{x[at]}; });
  return {means, channels.means([=, mean = means.data()](s64 at, s64 channel) {
            return (x[at] - mean[channel]) * (x[at] - mean[channel]);
          })};
}

template <class T>
void normalise(const Normalisation& norm, const Memory& memory, const Statistics& statistics,
               const Tensor& bias, const T* x, T* y) {
  PerChannel scale = norm.read(memory, norm.scale);
  std::ranges::transform(scale, statistics.inverseDeviation, scale.begin(), std::multiplies());
  const Array<T> means = narrowed<T>(statistics.mean), slopes = narrowed<T>(scale);
  const Array<T> shifts = narrowed<T>(norm.read(memory, bias));
  norm.channels().forEach([=, mean = means.data, slope = slopes.data, shift = shifts.data](
                              s64 at, s64 c) { y[at] = (x[at] - mean[c]) * slope[c] + shift[c]; });
}

void deriveParameters(TensorDescriptor& derived, TensorDescriptor& x, Mode mode) {
  derived.layout = parametersFor(x.get(), mode);
}

void infer(Handle& handle, Mode mode, const void* alpha, const void* beta, TensorDescriptor& xIs,
           Data xAt, TensorDescriptor& yIs, Data yAt, TensorDescriptor& parameters, Data scaleAt,
           Data biasAt, Data meanAt, Data varianceAt, double epsilon) {
  const Normalisation norm(mode, xIs.at(xAt), parameters, scaleAt, epsilon);
  const Tensor y = yIs.at(yAt), bias = norm.parameter(biasAt), mean = norm.parameter(meanAt);
  const Tensor variance = norm.parameter(varianceAt);
  demandAlike(norm.x, y);
  const Blend blend = blendFor(y, alpha, beta);
  launchFor(handle, y, norm.cost(), [=]<class T>(const Memory& memory, T) {
    const Array<T> x = norm.loadPacked<T>(memory, norm.x);
    const Array<T> result = norm.packedRoomFor<T>(memory, y, blend);
    normalise(norm, memory,
              {norm.read(memory, mean), norm.inverseRoots(norm.read(memory, variance))}, bias,
              x.data, result.data);
    store(memory, y, result, blend);
  });
}

Activation activationOf(Fusion fusion, const void* descriptor) {
  demand(isUpTo(fusion, Fusion::SumAndActivation), "the operations are unknown");
  if (fusion == Fusion::None) return {};
  const Activation activation = lookUp<ActivationDescriptor>(descriptor).activation;
  if (activation.mode != Activation::Mode::Relu) refuse("an activation other than ReLU");
  return activation;
}

/// A tensor like x that only some fusions have.
Tensor tensorIf(bool needed, const void* descriptor, Data data, const Layout& x) {
  if (!needed) return {};
  Tensor tensor = lookUp<TensorDescriptor>(descriptor).at(data);
  demandAlike(tensor, x);
  return tensor;
}

void trainFused(Handle& handle, Mode mode, Fusion fusion, const void* alpha, const void* beta,
                TensorDescriptor& xIs, Data xAt, const void* zIs, Data zAt, TensorDescriptor& yIs,
                Data yAt, TensorDescriptor& parameters, Data scaleAt, Data biasAt, double momentum,
                Data runningMean, Data runningVariance, double epsilon, Data savedMean,
                Data savedInverse, const void* activationIs, Data /*workspace*/, size_t /*bytes*/,
                Data /*reserve*/, size_t /*reserveBytes*/) {
  const Normalisation norm(mode, xIs.at(xAt), parameters, scaleAt, epsilon);
  const Activation activation = activationOf(fusion, activationIs);
  const Tensor y = yIs.at(yAt), bias = norm.parameter(biasAt);
  const Tensor z = tensorIf(fusion == Fusion::SumAndActivation, zIs, zAt, norm.x);
  const auto running = norm.pair(runningMean, runningVariance),
             saved = norm.pair(savedMean, savedInverse);
  demandAlike(norm.x, y);
  const Blend blend = blendFor(y, alpha, beta);
  launchFor(handle, y, norm.cost(), [=]<class T>(const Memory& memory, T) {
    const Array<T> x = norm.loadPacked<T>(memory, norm.x);
    const Channels channels = norm.channels();
    const auto [mean, variance] = momentsOf(channels, x.data);
    const Statistics statistics{mean, norm.inverseRoots(variance)};
    Array<T> result =
        z ? Array<T>::fresh(y.dims, channels.order()) : norm.packedRoomFor<T>(memory, y, blend);
    normalise(norm, memory, statistics, bias, x.data, result.data);
    if (z) result = map(Function::Add, result, load<T>(memory, z));
    if (fusion != Fusion::None) result = map(activation.forward(), result);
    store(memory, y, result, blend);
    if (running[0]) {
      const auto population = static_cast<double>(channels.population());
      const double unbiased = population / std::max(population - 1, 1.0);
      norm.write(memory, running[0], mean, {momentum, 1 - momentum});
      norm.write(memory, running[1], variance, {momentum * unbiased, 1 - momentum});
    }
    if (saved[0]) {
      norm.write(memory, saved[0], mean);
      norm.write(memory, saved[1], statistics.inverseDeviation);
    }
  });
}

void train(Handle& handle, Mode mode, const void* alpha, const void* beta, TensorDescriptor& xIs,
           Data x, TensorDescriptor& yIs, Data y, TensorDescriptor& parameters, Data scale,
           Data bias, double momentum, Data runningMean, Data runningVariance, double epsilon,
           Data savedMean, Data savedInverse) {
  trainFused(handle, mode, Fusion::None, alpha, beta, xIs, x, nullptr, {}, yIs, y, parameters,
             scale, bias, momentum, runningMean, runningVariance, epsilon, savedMean, savedInverse,
             nullptr, {}, 0, {}, 0);
}

/// Writes dx, and returns the gradients of the scale and the bias, each divided by the population.
template <class T>
std::array<PerChannel, 2> differentiate(const Channels& channels, const Statistics& statistics,
                                        PerChannel scale, const T* x, const T* dy, T* dx) {
  const PerChannel dBias = channels.means([=](s64 at, s64) { return double{dy[at]}; });
  PerChannel dScale = channels.means(
      [=, mean = statistics.mean.data()](s64 at, s64 c) { return dy[at] * (x[at] - mean[c]); });
  PerChannel pull(scale.size());
  for (size_t c = 0; c < scale.size(); ++c) {
    dScale[c] *= statistics.inverseDeviation[c];
    pull[c] = dScale[c] * statistics.inverseDeviation[c];
    scale[c] *= statistics.inverseDeviation[c];
  }
  const Array<T> means = narrowed<T>(statistics.mean), slopes = narrowed<T>(scale);
  const Array<T> pulls = narrowed<T>(pull), shifts = narrowed<T>(dBias);
  channels.forEach([=, mean = means.data, slope = slopes.data, toward = pulls.data,
                    shift = shifts.data](s64 at, s64 c) {
    dx[at] = (dy[at] - shift[c] - (x[at] - mean[c]) * toward[c]) * slope[c];
  });
  return {dScale, dBias};
}

void backwardFused(Handle& handle, Mode mode, Fusion fusion, const void* alpha, const void* beta,
                   const void* parameterAlpha, const void* parameterBeta, TensorDescriptor& xIs,
                   Data xAt, const void* yIs, Data yAt, TensorDescriptor& dyIs, Data dyAt,
                   const void* dzIs, Data dzAt, TensorDescriptor& dxIs, Data dxAt,
                   TensorDescriptor& parameters, Data scaleAt, Data /*bias*/, Data dScaleAt,
                   Data dBiasAt, double epsilon, Data savedMean, Data savedInverse,
                   const void* activationIs, Data /*workspace*/, size_t /*bytes*/, Data /*reserve*/,
                   size_t /*reserveBytes*/) {
  const Normalisation norm(mode, xIs.at(xAt), parameters, scaleAt, epsilon);
  activationOf(fusion, activationIs);
  const Tensor y = tensorIf(fusion != Fusion::None, yIs, yAt, norm.x);
  const Tensor dz = tensorIf(fusion == Fusion::SumAndActivation, dzIs, dzAt, norm.x);
  const Tensor dyTensor = dyIs.at(dyAt), dx = dxIs.at(dxAt);
  const Tensor dScale = norm.parameter(dScaleAt), dBias = norm.parameter(dBiasAt);
  const auto saved = norm.pair(savedMean, savedInverse);
  demandAlike(norm.x, dyTensor);
  demandAlike(norm.x, dx);
  const Blend blend = blendFor(dx, alpha, beta),
              ofSums = blendFor(dx, parameterAlpha, parameterBeta);
  launchFor(handle, dx, norm.cost(), [=]<class T>(const Memory& memory, T) {
    const Channels channels = norm.channels();
    const Array<T> x = norm.loadPacked<T>(memory, norm.x);
    Array<T> dy = norm.loadPacked<T>(memory, dyTensor);
    if (y) dy = map(Function::ReluGradient, load<T>(memory, y), dy).packed(channels.order());
    if (dz) store(memory, dz, dy, blend);
    const auto [mean, spread] =
        saved[0] ? std::array{norm.read(memory, saved[0]), norm.read(memory, saved[1])}
                 : momentsOf(channels, x.data);
    const Array<T> result = norm.packedRoomFor<T>(memory, dx, blend);
    const auto means =
        differentiate(channels, {mean, saved[0] ? spread : norm.inverseRoots(spread)},
                      norm.read(memory, norm.scale), x.data, dy.data, result.data);
    store(memory, dx, result, blend);
    const Blend ofMeans{ofSums.alpha * static_cast<double>(channels.population()), ofSums.beta};
    norm.write(memory, dScale, means[0], ofMeans);
    norm.write(memory, dBias, means[1], ofMeans);
  });
}

void backward(Handle& handle, Mode mode, const void* alpha, const void* beta,
              const void* parameterAlpha, const void* parameterBeta, TensorDescriptor& xIs, Data x,
              TensorDescriptor& dyIs, Data dy, TensorDescriptor& dxIs, Data dx,
              TensorDescriptor& parameters, Data scale, Data dScale, Data dBias, double epsilon,
              Data savedMean, Data savedInverse) {
  backwardFused(handle, mode, Fusion::None, alpha, beta, parameterAlpha, parameterBeta, xIs, x,
                nullptr, {}, dyIs, dy, nullptr, {}, dxIs, dx, parameters, scale, {}, dScale, dBias,
                epsilon, savedMean, savedInverse, nullptr, {}, 0, {}, 0);
}

/// No pass needs a workspace or a reserve.
template <class... Descriptors>
struct Space {
  static void get(Handle& /*handle*/, Mode mode, Fusion fusion, Descriptors... /*descriptors*/,
                  size_t* bytes) {
    demand(isUpTo(mode, Mode::SpatialPersistent) && isUpTo(fusion, Fusion::SumAndActivation),
           "the mode or the operations are unknown");
    deref(bytes) = 0;
  }
};

}  // namespace

void addBatchNormCalls(Calls& calls) {
  using D = const void*;
  calls.add<deriveParameters>("cudnnDeriveBNTensorDescriptor");
  calls.add<infer>("cudnnBatchNormalizationForwardInference");
  calls.add<train>("cudnnBatchNormalizationForwardTraining");
  calls.add<trainFused>("cudnnBatchNormalizationForwardTrainingEx");
  calls.add<backward>("cudnnBatchNormalizationBackward");
  calls.add<backwardFused>("cudnnBatchNormalizationBackwardEx");
  calls.add<Space<D, D, D, D, D>::get>("cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize");
  calls.add<Space<D, D, D, D, D, D, D>::get>("cudnnGetBatchNormalizationBackwardExWorkspaceSize");
  calls.add<Space<D, D>::get>("cudnnGetBatchNormalizationTrainingExReserveSpaceSize");
}

}  // namespace margay::libraries::cudnn::legacy
