// The type of a tensor's elements, and where they lie.
#pragma once

#include <span>
#include <vector>

#include "libraries/common/elements.h"

namespace margay::libraries::cudnn {

/// Numbered as cudnnDataType_t.
enum class Type : int {
  F32 = 0,
  F64 = 1,
  F16 = 2,
  S8 = 3,
  S32 = 4,
  U8 = 6,
  BF16 = 9,
  S64 = 10,
  Boolean = 11,  ///< In memory, eight share a byte.
  E4M3 = 12,
  E5M2 = 13,
  ByteBoolean = 22,
};

/// Rejects a number that is no type, and refuses a type that is not listed above.
void checkType(Type type);
/// Refuses S64 and Boolean, which no arithmetic takes from memory.
DataType storageOf(Type type);
bool isInteger(Type type);

/// Calls `body` with a zero of the type in which elements of this type are computed.
template <class Body>
void withReal(Type type, Body body) {
  return type == Type::F64 ? body(double{}) : body(float{});
}

/// A length, a stride or an index for each axis.
using Dims = std::vector<s64>;

inline constexpr size_t kMostAxes = 8;
/// No length, stride or count of elements is larger, so sums of a few of them cannot overflow.
inline constexpr s64 kMostElements = s64{1} << 48;

s64 productOf(std::span<const s64> dims);
/// Those of elements without gaps, whose last axis varies fastest.
Dims packedStrides(const Dims& dims);
/// The same, with the axes in the order that `model` gives them in memory.
Dims packedStrides(const Dims& dims, const Dims& model);
/// The axes from the longest stride to the shortest.
std::vector<size_t> outermostFirst(const Dims& strides);
/// The longer length on each axis. A shorter list lacks the first axes.
Dims broadcastOf(Dims one, Dims other);
/// Whether each of the lengths is that in `whole`, or 1.
bool broadcastsTo(const Dims& dims, const Dims& whole);

struct Layout {
  s64 count() const { return productOf(dims); }
  /// The elements from the first to the last, with the gaps.
  s64 extent() const;
  /// Rejects lengths and strides that no tensor has.
  void check() const;

  Type type = Type::F32;
  Dims dims, strides;
};

Layout packedLayout(Type type, const Dims& dims);

}  // namespace margay::libraries::cudnn
