// The legacy calls for convolutions. Every algorithm is the same one, and needs no workspace.
#include "libraries/cudnn/core/convolution.h"

#include "libraries/cudnn/core/reduction.h"
#include "libraries/cudnn/legacy/activation.h"
#include "libraries/cudnn/legacy/calls.h"

namespace margay::libraries::cudnn::legacy {
namespace {

/// Numbered as cudnnConvolutionMode_t.
enum class Mode : int { Convolution, CrossCorrelation };

struct ConvolutionDescriptor : Object {
  Dims outputFor(const Layout& x, const Layout& w) const {
    demand(!convolution.strides.empty(), "the convolution has not been set");
    Dims y = convolution.outputFor(x.dims, w.dims);
    demand(x.dims[1] == w.dims[1] * groups,
           "the input must have the filter's channels in each group");
    return y;
  }

  Convolution convolution;
  Type computeType{};
  int groups = 1, mathType = 0, reorderType = 0;
};

/// The three structs cudnnConvolution...AlgoPerf_t.
struct Performance {
  int algorithm, status;
  float milliseconds;
  size_t workspace;
  int deterministic, mathType;
  std::array<int, 3> reserved;
};

constexpr int algorithmCountOf(Pass pass) {
  return std::array{6, 7, 8}.at(static_cast<size_t>(pass));
}

void setConvolution(ConvolutionDescriptor& descriptor, int rank, const int* padding,
                    const int* strides, const int* dilations, Mode mode, Type computeType) {
  demand(isUpTo(mode, Mode::CrossCorrelation), "the mode is unknown");
  checkType(computeType);
  const Convolution convolution{dimsOf(rank, padding), dimsOf(rank, padding), dimsOf(rank, strides),
                                dimsOf(rank, dilations), mode == Mode::Convolution};
  convolution.check();
  descriptor.convolution = convolution;
  descriptor.computeType = computeType;
}

void setConvolution2d(ConvolutionDescriptor& descriptor, int padDown, int padAcross, int strideDown,
                      int strideAcross, int dilationDown, int dilationAcross, Mode mode,
                      Type computeType) {
  setConvolution(descriptor, 2, std::array{padDown, padAcross}.data(),
                 std::array{strideDown, strideAcross}.data(),
                 std::array{dilationDown, dilationAcross}.data(), mode, computeType);
}

void getConvolution(ConvolutionDescriptor& descriptor, int most, int* rank, int* padding,
                    int* strides, int* dilations, Mode* mode, Type* computeType) {
  const Convolution& convolution = descriptor.convolution;
  deref(rank) = static_cast<int>(convolution.strides.size());
  giveDims(convolution.padBefore, most, padding);
  giveDims(convolution.strides, most, strides);
  giveDims(convolution.dilations, most, dilations);
  deref(mode) = convolution.flipped ? Mode::Convolution : Mode::CrossCorrelation;
  deref(computeType) = descriptor.computeType;
}

void getConvolution2d(ConvolutionDescriptor& descriptor, int* padDown, int* padAcross,
                      int* strideDown, int* strideAcross, int* dilationDown, int* dilationAcross,
                      Mode* mode, Type* computeType) {
  const Convolution& convolution = descriptor.convolution;
  giveEach(convolution.padBefore, {padDown, padAcross});
  giveEach(convolution.strides, {strideDown, strideAcross});
  giveEach(convolution.dilations, {dilationDown, dilationAcross});
  deref(mode) = convolution.flipped ? Mode::Convolution : Mode::CrossCorrelation;
  deref(computeType) = descriptor.computeType;
}

template <int ConvolutionDescriptor::*Field, int kLeast, int kMost>
struct Setting {
  static void set(ConvolutionDescriptor& descriptor, int value) {
    demand(value >= kLeast && value <= kMost, "the value is out of range");
    descriptor.*Field = value;
  }
  static void get(ConvolutionDescriptor& descriptor, int* value) {
    deref(value) = descriptor.*Field;
  }
  static void add(Calls& calls, const std::string& name) {
    calls.add<set>("cudnnSetConvolution" + name);
    calls.add<get>("cudnnGetConvolution" + name);
  }
};

void getOutput(ConvolutionDescriptor& how, TensorDescriptor& x, FilterDescriptor& w, int rank,
               int* dims) {
  demand(static_cast<size_t>(rank) == x.get().dims.size(), "the output has the input's dimensions");
  giveDims(how.outputFor(x.layout, w.get()), rank, dims);
}

void getOutput2d(ConvolutionDescriptor& how, TensorDescriptor& x, FilterDescriptor& w, int* n,
                 int* c, int* height, int* width) {
  giveEach(how.outputFor(x.get(), w.get()), {n, c, height, width});
}

/// x, w and y, of which `pass` says which is the result.
template <class T>
using Operands = std::array<T, 3>;

/// Returns the layout in whose type to compute. A float does not hold every sum of 8-bit products.
Layout checkProblem(const ConvolutionDescriptor& how, Pass pass, int algorithm, const Layout& x,
                    const Layout& w, const Layout& y) {
  if (algorithm < 0 || algorithm >= algorithmCountOf(pass))
    refuse("algorithm " + std::to_string(algorithm));
  demand(how.outputFor(x, w) == y.dims,
         "the output must have the lengths that the convolution gives");
  const bool integers = isInteger(x.type) && isInteger(w.type);
  demand(integers || (x.type == w.type && x.type == y.type), "the tensors' types must agree");
  return {integers ? Type::F64 : x.type};
}

void launchPass(const Handle& handle, const ConvolutionDescriptor& how, Pass pass, int algorithm,
                const Operands<Tensor>& tensors, Blend blend) {
  const Layout computed = checkProblem(how, pass, algorithm, tensors[0], tensors[1], tensors[2]);
  const double cost = costOfConvolution(tensors[1].dims, tensors[2].dims);
  const Convolution convolution = how.convolution;
  const auto result = static_cast<size_t>(pass);
  launchFor(handle, computed, cost, [=]<class T>(const Memory& memory, T) {
    Operands<Array<T>> arrays;
    for (size_t at = 0; at < arrays.size(); ++at)
      arrays[at] =
          at == result ? roomFor<T>(memory, tensors[at], blend) : load<T>(memory, tensors[at]);
    convolve(convolution, pass, arrays[0], arrays[1], arrays[2]);
    store(memory, tensors[result], arrays[result], blend);
  });
}

/// The calls of a pass take the descriptors of its two inputs, the convolution's, and the result's.
template <Pass kPass, class First, class Second, class Result>
struct PassCalls {
  template <class T>
  static Operands<T> inOrder(const T& first, const T& second, const T& result) {
    if (kPass == Pass::Forward) return {first, second, result};
    if (kPass == Pass::BackwardData) return {result, first, second};
    return {first, result, second};
  }

  static void getWorkspace(Handle& /*handle*/, First& first, Second& second,
                           ConvolutionDescriptor& how, Result& result, int algorithm,
                           size_t* bytes) {
    const auto [x, w, y] = inOrder(first.get(), second.get(), result.get());
    checkProblem(how, kPass, algorithm, x, w, y);
    deref(bytes) = 0;
  }

  static void getAlgorithmCount(Handle& /*handle*/, int* count) {
    deref(count) = algorithmCountOf(kPass);
  }

  /// It offers the algorithm that on a GPU is deterministic and takes any shape. Nothing is timed.
  static void choose(Handle& handle, First& first, Second& second, ConvolutionDescriptor& how,
                     Result& result, int most, int* count, Performance* choices) {
    Performance choice{
        .algorithm = 1, .milliseconds = -1, .deterministic = 1, .mathType = how.mathType};
    demand(most > 0, "at least one algorithm must be asked for");
    getWorkspace(handle, first, second, how, result, choice.algorithm, &choice.workspace);
    deref(choices) = choice;
    deref(count) = 1;
  }

  static void chooseWithData(Handle& handle, First& first, Data /*firstAt*/, Second& second,
                             Data /*secondAt*/, ConvolutionDescriptor& how, Result& result,
                             Data /*resultAt*/, int most, int* count, Performance* choices,
                             Data /*workspace*/, size_t /*bytes*/) {
    choose(handle, first, second, how, result, most, count, choices);
  }

  static void run(Handle& handle, const void* alpha, First& first, Data firstAt, Second& second,
                  Data secondAt, ConvolutionDescriptor& how, int algorithm, Data /*workspace*/,
                  size_t /*bytes*/, const void* beta, Result& result, Data resultAt) {
    const Operands<Tensor> tensors =
        inOrder(first.at(firstAt), second.at(secondAt), result.at(resultAt));
    launchPass(handle, how, kPass, algorithm, tensors, blendFor(result.layout, alpha, beta));
  }

  static void add(Calls& calls, const std::string& pass) {
    calls.add<run>("cudnnConvolution" + pass);
    calls.add<getWorkspace>("cudnnGetConvolution" + pass + "WorkspaceSize");
    calls.add<getAlgorithmCount>("cudnnGetConvolution" + pass + "AlgorithmMaxCount");
    calls.add<choose>("cudnnGetConvolution" + pass + "Algorithm_v7");
    calls.add<choose>("cudnnFindConvolution" + pass + "Algorithm");
    calls.add<chooseWithData>("cudnnFindConvolution" + pass + "AlgorithmEx");
  }
};

void forwardFused(Handle& handle, const void* alpha, TensorDescriptor& xIs, Data xAt,
                  FilterDescriptor& wIs, Data wAt, ConvolutionDescriptor& how, int algorithm,
                  Data /*workspace*/, size_t /*bytes*/, const void* zAlpha, TensorDescriptor& zIs,
                  Data zAt, TensorDescriptor& biasIs, Data biasAt, ActivationDescriptor& activation,
                  TensorDescriptor& yIs, Data yAt) {
  using enum Function;
  const Tensor x = xIs.at(xAt), w = wIs.at(wAt), z = zIs.at(zAt), bias = biasIs.at(biasAt),
               y = yIs.at(yAt);
  const Layout computed = checkProblem(how, Pass::Forward, algorithm, x, w, y);
  demandAlike(z, y);
  demand(bias.dims.size() == y.dims.size() && broadcastsTo(bias.dims, y.dims),
         "the bias must have the output's channels");
  const Blend blend = blendFor(y, alpha, zAlpha);
  const Convolution convolution = how.convolution;
  const Pointwise last = activation.activation.forward();
  launchFor(
      handle, computed, costOfConvolution(w.dims, y.dims), [=]<class T>(const Memory& memory, T) {
        Array<T> sum = Array<T>::fresh(y.dims, y.strides);
        convolve(convolution, Pass::Forward, load<T>(memory, x), load<T>(memory, w), sum);
        if (blend.alpha != 1) sum = map(Multiply, sum, Array<T>::scalar(blend.alpha));
        if (blend.beta != 0)
          sum = map(Add, sum, map(Multiply, load<T>(memory, z), Array<T>::scalar(blend.beta)));
        store(memory, y, map(last, map(Add, sum, load<T>(memory, bias))));
      });
}

void backwardBias(Handle& handle, const void* alpha, TensorDescriptor& dyIs, Data dyAt,
                  const void* beta, TensorDescriptor& biasIs, Data biasAt) {
  const Tensor dy = dyIs.at(dyAt), bias = biasIs.at(biasAt);
  demand(dy.dims.size() > 1 && bias.dims.size() == dy.dims.size() && bias.type == dy.type &&
             bias.dims[1] == dy.dims[1] && bias.count() == dy.dims[1],
         "the bias must have one element for each of the output's channels");
  const Blend blend = blendFor(bias, alpha, beta);
  launchFor(handle, bias, costOf(dy.count(), 2), [=]<class T>(const Memory& memory, T) {
    store(memory, bias, reduce(Reduction::Sum, load<T>(memory, dy), bias.dims).values, blend);
  });
}

}  // namespace

void addConvolutionCalls(Calls& calls) {
  using D = ConvolutionDescriptor;
  addDescriptor<D>(calls, "Convolution");
  calls.add<setConvolution>("cudnnSetConvolutionNdDescriptor");
  calls.add<setConvolution2d>("cudnnSetConvolution2dDescriptor");
  calls.add<getConvolution>("cudnnGetConvolutionNdDescriptor");
  calls.add<getConvolution2d>("cudnnGetConvolution2dDescriptor");
  Setting<&D::groups, 1, std::numeric_limits<int>::max()>::add(calls, "GroupCount");
  Setting<&D::mathType, 0, 3>::add(calls, "MathType");
  Setting<&D::reorderType, 0, 1>::add(calls, "ReorderType");
  calls.add<getOutput>("cudnnGetConvolutionNdForwardOutputDim");
  calls.add<getOutput2d>("cudnnGetConvolution2dForwardOutputDim");
  using X = TensorDescriptor;
  using W = FilterDescriptor;
  PassCalls<Pass::Forward, X, W, X>::add(calls, "Forward");
  PassCalls<Pass::BackwardData, W, X, X>::add(calls, "BackwardData");
  PassCalls<Pass::BackwardFilter, X, X, W>::add(calls, "BackwardFilter");
  calls.add<forwardFused>("cudnnConvolutionBiasActivationForward");
  calls.add<backwardBias>("cudnnConvolutionBackwardBias");
}

}  // namespace margay::libraries::cudnn::legacy
