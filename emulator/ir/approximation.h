// The functions of the Approximate op, which travel in Mods::aux.
#pragma once

#include "emulator/ir/op.h"

namespace margay::ir {

enum class Approximation : u8 {
  Reciprocal,
  Rsqrt,
  Sqrt,
  Exp2,
  Log2,
  // An angle is in turns.
  Sine,
  Cosine,
  Tanh,
  // These do not take a subnormal operand for a zero.
  UnflushedRsqrt,
  UnflushedSqrt,
  // From the upper word of an F64 to that of the result.
  UpperReciprocal,
  UpperRsqrt,
};

}  // namespace margay::ir
