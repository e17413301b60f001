// NCCL's element types, and the arithmetic of its reductions.
#pragma once

#include <span>

#include "libraries/common/memory.h"

namespace margay::libraries::nccl {

/// Numbered as ncclDataType_t.
enum class Type : int { S8, U8, S32, U32, S64, U64, F16, F32, F64, BF16, E4M3, E5M2 };

/// Throws Error for an unknown one.
u64 sizeOf(Type type);

/// The first five are numbered as ncclRedOp_t.
enum class Operator : int { Sum, Product, Max, Min, Mean, ScaledSum };

struct Reduction {
  Operator op = Operator::Sum;
  // A scaled sum multiplies this rank's elements by one of their type: these bits, or that one.
  u64 factor = 0;
  In<void> factorOnDevice;
};

/// `parts` has the elements of each rank in turn, and `factors` has one for each rank. The result
/// takes the place of the first part. Each step is rounded to the type, in the order of the ranks.
void reduce(Type type, Operator op, std::span<std::byte> parts, std::span<const u64> factors);

}  // namespace margay::libraries::nccl
