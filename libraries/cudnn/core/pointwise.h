// Functions of one, two or three arrays, element by element.
#pragma once

#include <limits>

#include "libraries/cudnn/core/array.h"

namespace margay::libraries::cudnn {

/// Numbered as cudnnPointwiseMode_t. A gradient is a function of an activation's input, and of the
/// gradient of its output. What is true is 1, and what is false is 0.
enum class Function : int {
  Add,
  Multiply,
  Min,
  Max,
  Sqrt,
  AddSquare,
  Divide,
  Modulo,
  Power,
  Subtract,
  Abs,
  Ceil,
  Cos,
  Exp,
  Floor,
  Log,
  Negate,
  Rsqrt,
  Sin,
  Tan,
  Erf,
  Identity,
  Reciprocal,
  Atan2,
  FloorModulo,
  Relu = 100,
  Tanh,
  Sigmoid,
  Elu,
  Gelu,
  Softplus,
  Swish,
  GeluByTanh,
  ReluGradient = 200,
  TanhGradient,
  SigmoidGradient,
  EluGradient,
  GeluGradient,
  SoftplusGradient,
  SwishGradient,
  GeluByTanhGradient,
  Equal = 300,
  NotEqual,
  Greater,
  GreaterOrEqual,
  Less,
  LessOrEqual,
  And = 400,
  Or,
  Not,
  Index = 501,
  Select = 601,  ///< The first where the third is true, and elsewhere the second.

  // These two are Margay's own. With them, the softmax of a row that is wholly masked is zero.
  SubtractUnlessMasked = 1000,  ///< Minus infinity stays as it is.
  DivideUnlessZero,             ///< Zero stays as it is.
};

/// How many arrays a function of cuDNN's takes, or 0 if it is none.
int arityOf(Function function);
constexpr bool isGradient(Function function) {
  return function >= Function::ReluGradient && function <= Function::GeluByTanhGradient;
}

struct Pointwise {
  Pointwise(Function function = Function::Identity) : function(function) {}

  Function function;
  /// Otherwise Min, Max and Relu take a NaN for a missing value.
  bool propagatesNan = true;
  /// Relu has these bounds, and below the lower one it has the slope.
  double lower = 0, upper = std::numeric_limits<double>::infinity(), slope = 0;
  /// The alpha of Elu, and the beta of Softplus and Swish.
  double factor = 1;
};

/// The result is as long on each axis as the longest operand.
template <class T>
Array<T> map(const Pointwise& pointwise, const Array<T>& x, const Array<T>& y = {},
             const Array<T>& z = {});

}  // namespace margay::libraries::cudnn
