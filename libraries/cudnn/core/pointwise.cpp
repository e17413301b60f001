#include "libraries/cudnn/core/pointwise.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "libraries/cudnn/core/runs.h"

namespace margay::libraries::cudnn {
namespace {

using enum Function;

/// Consecutive elements of a result and its operands.
template <class T>
struct Loop {
  template <class Formula>
  void operator()(Formula formula) const {
    run(result, operands[0], operands[1], operands[2], count, formula);
  }
  template <class Formula>
  static void run(T* __restrict to, const T* x, const T* y, const T* z, s64 count,
                  Formula formula) {
    for (s64 i = 0; i < count; ++i) {
      if constexpr (std::is_invocable_v<Formula, T>) {
        to[i] = static_cast<T>(formula(x[i]));
      } else if constexpr (std::is_invocable_v<Formula, T, T>) {
        to[i] = static_cast<T>(formula(x[i], y[i]));
      } else {
        to[i] = formula(x[i], y[i], z[i]);
      }
    }
  }

  T* result;
  std::array<const T*, 3> operands;
  s64 count;
};

template <class T>
T sigmoid(T x) {
  return 1 / (1 + std::exp(-x));
}

template <class T>
T normalCdf(T x) {
  return std::erfc(-x / std::numbers::sqrt2_v<T>) / 2;
}

/// The square root of 2 / pi, and the weight of the cube in the approximation of Gelu.
template <class T>
constexpr T kGeluScale = std::numbers::sqrt2_v<T>* std::numbers::inv_sqrtpi_v<T>;
template <class T>
constexpr auto kGeluCube = static_cast<T>(0.044715);

template <class T>
T geluTanh(T x) {
  return std::tanh(kGeluScale<T> * x * (1 + kGeluCube<T> * x * x));
}

/// A bound that is too large for the type is no bound.
template <class T>
T boundOf(double bound) {
  return std::abs(bound) >= std::numeric_limits<T>::max()
             ? std::copysign(std::numeric_limits<T>::infinity(), bound < 0 ? T{-1} : T{1})
             : static_cast<T>(bound);
}

template <class T>
void runArithmetic(const Pointwise& how, const Loop<T>& loop) {
  const bool keepNan = how.propagatesNan;
  switch (how.function) {
    case Add: return loop([](T x, T y) { return x + y; });
    case Multiply: return loop([](T x, T y) { return x * y; });
    case Min: return loop([=](T x, T y) { return x < y || std::isnan(keepNan ? x : y) ? x : y; });
    case Max: return loop([=](T x, T y) { return x > y || std::isnan(keepNan ? x : y) ? x : y; });
    case Sqrt: return loop([](T x) { return std::sqrt(x); });
    case AddSquare: return loop([](T x, T y) { return x + y * y; });
    case Divide: return loop([](T x, T y) { return x / y; });
    case Modulo: return loop([](T x, T y) { return std::fmod(x, y); });
    case Power: return loop([](T x, T y) { return std::pow(x, y); });
    case Subtract: return loop([](T x, T y) { return x - y; });
    case Abs: return loop([](T x) { return std::abs(x); });
    case Ceil: return loop([](T x) { return std::ceil(x); });
    case Cos:
      return loop([](T x) { return std::cos(x); });
      // Attention masks its scores with minus infinity, for which libm is slow.
    case Exp: return loop([](T x) { return x < -1000 ? 0 : std::exp(x); });
    case Floor: return loop([](T x) { return std::floor(x); });
    case Log: return loop([](T x) { return std::log(x); });
    case Negate: return loop([](T x) { return -x; });
    case Rsqrt: return loop([](T x) { return 1 / std::sqrt(x); });
    case Sin: return loop([](T x) { return std::sin(x); });
    case Tan: return loop([](T x) { return std::tan(x); });
    case Erf: return loop([](T x) { return std::erf(x); });
    case Reciprocal: return loop([](T x) { return 1 / x; });
    case Atan2: return loop([](T x, T y) { return std::atan2(x, y); });
    case FloorModulo:
      return loop([](T x, T y) {
        const T rest = std::fmod(x, y);
        return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
      });
    default: return loop([](T x) { return x; });
  }
}

template <class T>
void runActivation(const Pointwise& how, const Loop<T>& loop) {
  const T lower = boundOf<T>(how.lower), upper = boundOf<T>(how.upper);
  const auto slope = static_cast<T>(how.slope), factor = static_cast<T>(how.factor);
  switch (how.function) {
    case Relu:
      if (slope != 0)
        return loop(
            [=](T x) { return x < lower ? lower + slope * (x - lower) : std::min(x, upper); });
      if (how.propagatesNan) return loop([=](T x) { return std::min(std::max(x, lower), upper); });
      return loop([=](T x) { return std::min(std::max(lower, x), upper); });
    case Tanh: return loop([](T x) { return std::tanh(x); });
    case Sigmoid: return loop([](T x) { return sigmoid(x); });
    case Elu: return loop([=](T x) { return x > 0 ? x : factor * std::expm1(x); });
    case Gelu: return loop([](T x) { return x * normalCdf(x); });
    case Softplus:
      return loop([=](T x) {
        return (std::max(factor * x, T{}) + std::log1p(std::exp(-std::abs(factor * x)))) / factor;
      });
    case Swish: return loop([=](T x) { return x * sigmoid(factor * x); });
    default: return loop([](T x) { return x * (1 + geluTanh(x)) / 2; });
  }
}

template <class T>
void runGradient(const Pointwise& how, const Loop<T>& loop) {
  const T lower = boundOf<T>(how.lower), upper = boundOf<T>(how.upper);
  const auto slope = static_cast<T>(how.slope), factor = static_cast<T>(how.factor);
  switch (how.function) {
    case ReluGradient:
      return loop([=](T x, T dy) {
        if (x > lower) return x >= upper && std::isfinite(upper) ? T{} : dy;
        return slope != 0 ? slope * dy : T{};
      });
    case TanhGradient:
      return loop([](T x, T dy) { return dy * (1 - std::tanh(x) * std::tanh(x)); });
    case SigmoidGradient: return loop([](T x, T dy) { return dy * sigmoid(x) * sigmoid(-x); });
    case EluGradient:
      return loop([=](T x, T dy) { return x > 0 ? dy : dy * factor * std::exp(x); });
    case GeluGradient:
      return loop([](T x, T dy) {
        return dy * (normalCdf(x) + x * std::exp(-x * x / 2) * kGeluScale<T> / 2);
      });
    case SoftplusGradient: return loop([=](T x, T dy) { return dy * sigmoid(factor * x); });
    case SwishGradient:
      return loop([=](T x, T dy) {
        return dy * sigmoid(factor * x) * (1 + factor * x * sigmoid(-factor * x));
      });
    default:
      return loop([](T x, T dy) {
        const T t = geluTanh(x);
        return dy * (1 + t + x * (1 - t * t) * kGeluScale<T> * (1 + 3 * kGeluCube<T> * x * x)) / 2;
      });
  }
}

template <class T>
void runChoice(const Pointwise& how, const Loop<T>& loop) {
  constexpr T kMasked = -std::numeric_limits<T>::infinity();
  switch (how.function) {
    case Equal: return loop([](T x, T y) { return x == y; });
    case NotEqual: return loop([](T x, T y) { return x != y; });
    case Greater: return loop([](T x, T y) { return x > y; });
    case GreaterOrEqual: return loop([](T x, T y) { return x >= y; });
    case Less: return loop([](T x, T y) { return x < y; });
    case LessOrEqual: return loop([](T x, T y) { return x <= y; });
    case And: return loop([](T x, T y) { return x != 0 && y != 0; });
    case Or: return loop([](T x, T y) { return x != 0 || y != 0; });
    case Not: return loop([](T x) { return x == 0; });
    case Select: return loop([](T x, T y, T z) { return z != 0 ? x : y; });
    case SubtractUnlessMasked: return loop([](T x, T y) { return x - (x == kMasked ? 0 : y); });
    default: return loop([](T x, T y) { return x / (x == 0 ? 1 : y); });
  }
}

template <class T>
Array<T> roomForResult(const std::array<const Array<T>*, 3>& operands) {
  Dims dims;
  for (const Array<T>* operand : operands) dims = broadcastOf(dims, operand->dims);
  for (const Array<T>* operand : operands) {
    if (operand->dims == dims) return Array<T>::fresh(dims, operand->strides);
  }
  return Array<T>::fresh(dims);
}

}  // namespace

int arityOf(Function function) {
  switch (function) {
    case Add:
    case Multiply:
    case Min:
    case Max:
    case AddSquare:
    case Divide:
    case Modulo:
    case Power:
    case Subtract:
    case Atan2:
    case FloorModulo:
    case And:
    case Or: return 2;
    case Not:
    case Index: return 1;
    case Select: return 3;
    default: break;
  }
  if (isGradient(function) || (function >= Equal && function <= LessOrEqual)) return 2;
  return isUpTo(function, FloorModulo) || (function >= Relu && function <= GeluByTanh) ? 1 : 0;
}

template <class T>
Array<T> map(const Pointwise& pointwise, const Array<T>& x, const Array<T>& y, const Array<T>& z) {
  const std::array operands{&x, &y, &z};
  Array<T> result = roomForResult(operands);
  std::array<Dims, 3> strides;
  for (size_t at = 0; at < 3; ++at) strides[at] = operands[at]->broadcast(result.dims).strides;
  const auto runLoop = pointwise.function < Relu           ? runArithmetic<T>
                       : pointwise.function < ReluGradient ? runActivation<T>
                       : pointwise.function < Equal        ? runGradient<T>
                                                           : runChoice<T>;
  const auto visit = [&](const Run& run) {
    std::array<std::array<T, kLongestRun>, 3> gathered;
    Loop<T> loop{result.data + run.start[0], {}, run.length};
    for (size_t at = 0; at < 3 && *operands[at]; ++at) {
      const T* first = operands[at]->data + run.start[at + 1];
      const s64 step = run.strides[at + 1];
      T* buffer = gathered[at].data();
      loop.operands[at] = step == 1 ? first : buffer;
      if (step == 0) std::fill_n(buffer, run.length, *first);
      for (s64 i = 0; step > 1 && i < run.length; ++i) buffer[i] = first[i * step];
    }
    runLoop(pointwise, loop);
  };
  spreadRuns(result.dims, {&result.strides, &strides[0], &strides[1], &strides[2]}, visit);
  return result;
}

#define MARGAY_INSTANTIATE(T) \
  template Array<T> map(const Pointwise&, const Array<T>&, const Array<T>&, const Array<T>&)
MARGAY_INSTANTIATE(float);
MARGAY_INSTANTIATE(double);

}  // namespace margay::libraries::cudnn
