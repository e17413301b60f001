#include "libraries/cudnn/core/reduction.h"

#include <cmath>

#include "libraries/common/jobs.h"
#include "libraries/cudnn/core/runs.h"

namespace margay::libraries::cudnn {
namespace {

using enum Reduction;

constexpr s64 kGrain = 16'384;

/// The elements that become one.
template <class T>
struct Line {
  template <class Step>
  double fold(double start, Step step) const {
    forEachRun(axes, 0, count, count, [&](const Run& run) {
      double value = start;
      for (s64 i = 0; i < run.length; ++i)
        value = step(value, first[run.start[0] + i * run.strides[0]]);
      start = value;
    });
    return start;
  }

  double combine(Reduction reduction) const {
    switch (reduction) {
      case Product: return fold(1, [](double all, double x) { return all * x; });
      case NonzeroProduct:
        return fold(1, [](double all, double x) { return x != 0 ? all * x : all; });
      case Norm1: return fold(0, [](double all, double x) { return all + std::abs(x); });
      case Norm2: return std::sqrt(fold(0, [](double all, double x) { return all + x * x; }));
      default:
        return fold(0, [](double all, double x) { return all + x; }) /
               static_cast<double>(reduction == Mean ? count : 1);
    }
  }

  double choose(Reduction reduction, bool propagatesNan, s64& choice) const {
    const double sign = reduction == Min ? -1 : 1;
    const auto keyOf = [=](double x) { return reduction == AbsMax ? std::abs(x) : sign * x; };
    s64 index = -1;
    return sign * fold(keyOf(*first), [&](double best, double x) {
             ++index;
             const double key = keyOf(x);
             if (key <= best) return best;
             if (!(key > best) && std::isnan(propagatesNan ? best : key)) return best;
             choice = index;
             return key;
           });
  }

  const T* first;
  const Axes& axes;
  s64 count;
};

}  // namespace

template <class T>
Reduced<T> reduce(Reduction reduction, const Array<T>& x, const Dims& dims, bool propagatesNan) {
  Axes kept, reduced;
  for (size_t axis = 0; axis < dims.size(); ++axis)
    (dims[axis] == 1 ? reduced : kept).push_back({x.dims[axis], {x.strides[axis]}});
  kept = merged(kept);
  reduced = merged(reduced);
  const s64 results = countOf(kept), each = countOf(reduced);
  Reduced<T> result{Array<T>::fresh(dims), {}};
  if (choosesElement(reduction)) result.choices.resize(static_cast<size_t>(results));
  parallelRanges(results, kGrain / each, [&](s64 begin, s64 end) {
    for (s64 at = begin; at < end; ++at) {
      const Line<T> line{x.data + offsetsOf(kept, at)[0], reduced, each};
      result.values.data[at] = static_cast<T>(
          choosesElement(reduction)
              ? line.choose(reduction, propagatesNan, result.choices[static_cast<size_t>(at)])
              : line.combine(reduction));
    }
  });
  return result;
}

template Reduced<float> reduce(Reduction, const Array<float>&, const Dims&, bool);
template Reduced<double> reduce(Reduction, const Array<double>&, const Dims&, bool);

}  // namespace margay::libraries::cudnn
