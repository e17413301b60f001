// Pooling by the largest element or by the mean, in up to three dimensions.
#include <cmath>

#include "libraries/cudnn/legacy/arguments.h"
#include "libraries/cudnn/legacy/calls.h"

namespace margay::libraries::cudnn::legacy {
namespace {

constexpr size_t kRank = 3;
constexpr s64 kGrain = 4096;

/// Numbered as cudnnPoolingMode_t.
enum class Mode : int { Max, MeanWithPadding, MeanWithoutPadding, DeterministicMax };

struct Pooling {
  bool takesMax() const { return mode == Mode::Max || mode == Mode::DeterministicMax; }
  void checkRank(const Layout& x) const {
    demand(!window.empty() && x.dims.size() == window.size() + 2,
           "the tensors must have the pooling's number of dimensions");
  }

  Mode mode{};
  NanMode nanMode{};
  Dims window, padding, strides;
};

struct PoolingDescriptor : Object {
  Pooling pooling;
};

using Point = std::array<s64, kRank>;

/// The last entries of a list, after as many of `filler` as make three.
Point pointOf(const Dims& list, size_t count, s64 filler) {
  Point point{filler, filler, filler};
  std::copy_n(list.rbegin(), count, point.rbegin());
  return point;
}

/// The part of a window that lies in a packed plane of the input.
struct Window {
  template <class Visit>
  void forEach(Visit visit) const {
    for (s64 i = first[0]; i < end[0]; ++i) {
      for (s64 j = first[1]; j < end[1]; ++j) {
        for (s64 k = first[2]; k < end[2]; ++k) visit((i * plane[1] + j) * plane[2] + k);
      }
    }
  }

  /// The place of the first of the largest elements, or -1 if the window has none.
  template <class T>
  s64 largestIn(const T* x, NanMode nanMode) const {
    s64 place = -1;
    T best = -std::numeric_limits<T>::infinity();
    forEach([&](s64 at) {
      const bool wins =
          std::isnan(x[at]) ? nanMode == NanMode::Propagate : x[at] > best || place < 0;
      if (wins) best = x[place = at];
    });
    return place;
  }

  Point plane, first{}, end{};
  s64 divisor = 1;  ///< That of the mean.
};

/// Calls `visit(window, start of the input's plane, place in the output)`, for packed tensors. One
/// worker has all the windows of a plane.
template <class Visit>
void forEachWindow(const Pooling& pooling, const Dims& x, const Dims& y, Visit visit) {
  const size_t rank = pooling.window.size();
  const Point plane = pointOf(x, rank, 1), outputs = pointOf(y, rank, 1);
  const Point size = pointOf(pooling.window, rank, 1), padding = pointOf(pooling.padding, rank, 0);
  const Point strides = pointOf(pooling.strides, rank, 1);
  const auto windowAt = [&](const Point& output) {
    Window window{plane};
    for (size_t axis = 0; axis < kRank; ++axis) {
      const s64 start = output[axis] * strides[axis] - padding[axis];
      window.first[axis] = std::max<s64>(start, 0);
      window.end[axis] = std::min(start + size[axis], plane[axis]);
      const s64 counted = pooling.mode == Mode::MeanWithPadding
                              ? std::min(size[axis], plane[axis] + padding[axis] - start)
                              : window.end[axis] - window.first[axis];
      window.divisor *= std::max<s64>(counted, 1);
    }
    return window;
  };
  const s64 inputCount = productOf(plane), outputCount = productOf(outputs);
  parallelRanges(x[0] * x[1], kGrain / inputCount, [&](s64 begin, s64 end) {
    for (s64 index = begin, place = begin * outputCount; index < end; ++index) {
      for (s64 i = 0; i < outputs[0]; ++i) {
        for (s64 j = 0; j < outputs[1]; ++j) {
          for (s64 k = 0; k < outputs[2]; ++k)
            visit(windowAt({i, j, k}), index * inputCount, place++);
        }
      }
    }
  });
}

void setPooling(PoolingDescriptor& descriptor, Mode mode, NanMode nanMode, int rank,
                const int* window, const int* padding, const int* strides) {
  demand(isUpTo(mode, Mode::DeterministicMax) && isUpTo(nanMode, NanMode::Propagate),
         "the mode or the treatment of NaN is unknown");
  const Pooling pooling{mode, nanMode, dimsOf(rank, window), dimsOf(rank, padding),
                        dimsOf(rank, strides)};
  if (pooling.window.size() > kRank) refuse("pooling in more than three dimensions");
  demand(std::ranges::min(pooling.window) > 0 && std::ranges::min(pooling.strides) > 0 &&
             std::ranges::min(pooling.padding) >= 0,
         "windows and strides must be positive, and padding not negative");
  packedLayout(Type::F32, pooling.window).check();
  descriptor.pooling = pooling;
}

void setPooling2d(PoolingDescriptor& descriptor, Mode mode, NanMode nanMode, int height, int width,
                  int padDown, int padAcross, int strideDown, int strideAcross) {
  setPooling(descriptor, mode, nanMode, 2, std::array{height, width}.data(),
             std::array{padDown, padAcross}.data(), std::array{strideDown, strideAcross}.data());
}

void getPooling(PoolingDescriptor& descriptor, int most, Mode* mode, NanMode* nanMode, int* rank,
                int* window, int* padding, int* strides) {
  const Pooling& pooling = descriptor.pooling;
  deref(mode) = pooling.mode;
  deref(nanMode) = pooling.nanMode;
  deref(rank) = static_cast<int>(pooling.window.size());
  giveDims(pooling.window, most, window);
  giveDims(pooling.padding, most, padding);
  giveDims(pooling.strides, most, strides);
}

void getPooling2d(PoolingDescriptor& descriptor, Mode* mode, NanMode* nanMode, int* height,
                  int* width, int* padDown, int* padAcross, int* strideDown, int* strideAcross) {
  const Pooling& pooling = descriptor.pooling;
  deref(mode) = pooling.mode;
  deref(nanMode) = pooling.nanMode;
  giveEach(pooling.window, {height, width});
  giveEach(pooling.padding, {padDown, padAcross});
  giveEach(pooling.strides, {strideDown, strideAcross});
}

Dims outputOf(const Pooling& pooling, const Layout& x) {
  pooling.checkRank(x);
  Dims y = x.dims;
  for (size_t at = 0; at < pooling.window.size(); ++at)
    y[at + 2] =
        1 + (y[at + 2] + 2 * pooling.padding[at] - pooling.window[at]) / pooling.strides[at];
  return y;
}

void getOutput(PoolingDescriptor& how, TensorDescriptor& x, int rank, int* dims) {
  demand(static_cast<size_t>(rank) == x.get().dims.size(), "the output has the input's dimensions");
  giveDims(outputOf(how.pooling, x.layout), rank, dims);
}

void getOutput2d(PoolingDescriptor& how, TensorDescriptor& x, int* n, int* c, int* h, int* w) {
  giveEach(outputOf(how.pooling, x.get()), {n, c, h, w});
}

/// The output may have more or fewer windows than `outputOf` says. Returns the cost.
double checkOperands(const Pooling& pooling, const Layout& x, const Layout& y) {
  pooling.checkRank(x);
  pooling.checkRank(y);
  demand(x.dims[0] == y.dims[0] && x.dims[1] == y.dims[1] && x.type == y.type,
         "the input and the output must have the same batch, channels and type");
  return costOf(y.count(), productOf(pooling.window), 2);
}

void forward(Handle& handle, PoolingDescriptor& how, const void* alpha, TensorDescriptor& xIs,
             Data xAt, const void* beta, TensorDescriptor& yIs, Data yAt) {
  const Tensor xTensor = xIs.at(xAt), yTensor = yIs.at(yAt);
  const Pooling pooling = how.pooling;
  const double cost = checkOperands(pooling, xTensor, yTensor);
  const Blend blend = blendFor(yTensor, alpha, beta);
  launchFor(handle, yTensor, cost, [=]<class T>(const Memory& memory, T) {
    const Array<T> x = load<T>(memory, xTensor).packed(), y = Array<T>::fresh(yTensor.dims);
    forEachWindow(pooling, x.dims, y.dims, [&](const Window& window, s64 start, s64 place) {
      const T* plane = x.data + start;
      if (pooling.takesMax()) {
        const s64 at = window.largestIn(plane, pooling.nanMode);
        y.data[place] = at >= 0 ? plane[at] : -std::numeric_limits<T>::infinity();
      } else {
        double sum = 0;
        window.forEach([&](s64 at) { sum += plane[at]; });
        y.data[place] = static_cast<T>(sum / static_cast<double>(window.divisor));
      }
    });
    store(memory, yTensor, y, blend);
  });
}

/// The gradient of a mean needs neither x nor y, nor their descriptors.
void backward(Handle& handle, PoolingDescriptor& how, const void* alpha, const void* /*yIs*/,
              Data /*y*/, TensorDescriptor& dyIs, Data dyAt, const void* xIs, Data xAt,
              const void* beta, TensorDescriptor& dxIs, Data dxAt) {
  const Pooling pooling = how.pooling;
  const Tensor dyTensor = dyIs.at(dyAt), dxTensor = dxIs.at(dxAt);
  const Tensor xTensor = pooling.takesMax() ? lookUp<TensorDescriptor>(xIs).at(xAt) : Tensor{};
  if (xTensor) demandAlike(xTensor, dxTensor);
  const double cost = checkOperands(pooling, dxTensor, dyTensor);
  const Blend blend = blendFor(dxTensor, alpha, beta);
  launchFor(handle, dxTensor, cost, [=]<class T>(const Memory& memory, T) {
    const Array<T> x = xTensor ? load<T>(memory, xTensor).packed() : Array<T>{};
    const Array<T> dy = load<T>(memory, dyTensor).packed(), dx = Array<T>::filled(dxTensor.dims, 0);
    forEachWindow(pooling, dx.dims, dy.dims, [&](const Window& window, s64 start, s64 place) {
      T* plane = dx.data + start;
      if (!x) {
        const T share = dy.data[place] / static_cast<T>(window.divisor);
        window.forEach([&](s64 at) { plane[at] += share; });
      } else if (const s64 at = window.largestIn(x.data + start, pooling.nanMode); at >= 0) {
        plane[at] += dy.data[place];
      }
    });
    store(memory, dxTensor, dx, blend);
  });
}

}  // namespace

void addPoolingCalls(Calls& calls) {
  addDescriptor<PoolingDescriptor>(calls, "Pooling");
  calls.add<setPooling>("cudnnSetPoolingNdDescriptor");
  calls.add<setPooling2d>("cudnnSetPooling2dDescriptor");
  calls.add<getPooling>("cudnnGetPoolingNdDescriptor");
  calls.add<getPooling2d>("cudnnGetPooling2dDescriptor");
  calls.add<getOutput>("cudnnGetPoolingNdForwardOutputDim");
  calls.add<getOutput2d>("cudnnGetPooling2dForwardOutputDim");
  calls.add<forward>("cudnnPoolingForward");
  calls.add<backward>("cudnnPoolingBackward");
}

}  // namespace margay::libraries::cudnn::legacy
