// Walks the elements of several tensors of one shape together.
#pragma once

#include <array>

#include "libraries/cudnn/core/layout.h"
#include "libraries/interface/function_ref.h"

namespace margay::libraries::cudnn {

/// A number of elements in each of the tensors.
using Offsets = std::array<s64, 4>;

struct Axis {
  s64 length = 1;
  Offsets strides{};
};

/// The outermost is the first.
using Axes = std::vector<Axis>;

s64 countOf(const Axes& axes);
/// The same elements in the same order, by as few axes as can be, but at least one.
Axes merged(const Axes& axes);
/// Where the element that is number `index` in the order of the axes lies.
Offsets offsetsOf(std::span<const Axis> axes, s64 index);

/// Evenly spaced elements.
struct Run : Axis {
  Offsets start{};
};

/// Visits the elements whose numbers are from `begin` to before `end`, in order, in runs of at most
/// `longest`.
void forEachRun(const Axes& axes, s64 begin, s64 end, s64 longest,
                FunctionRef<void(const Run&)> visit);

/// No run of `spreadRuns` is longer.
inline constexpr s64 kLongestRun = 1024;

/// Visits all the elements on the job's workers, in the order that suits the first tensor.
void spreadRuns(const Dims& dims, std::initializer_list<const Dims*> strides,
                FunctionRef<void(const Run&)> visit);

}  // namespace margay::libraries::cudnn
