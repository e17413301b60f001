#include "libraries/cudnn/core/runs.h"

#include <algorithm>

#include "libraries/common/jobs.h"

namespace margay::libraries::cudnn {
namespace {

constexpr s64 kGrain = 32 * kLongestRun;

void advance(Offsets& offsets, const Offsets& strides, s64 steps) {
  for (size_t tensor = 0; tensor < offsets.size(); ++tensor)
    offsets[tensor] += steps * strides[tensor];
}

}  // namespace

s64 countOf(const Axes& axes) {
  s64 count = 1;
  for (const Axis& axis : axes) count *= axis.length;
  return count;
}

Axes merged(const Axes& axes) {
  Axes result;
  for (const Axis& axis : axes) {
    if (axis.length == 1) continue;
    Offsets whole{};
    advance(whole, axis.strides, axis.length);
    if (!result.empty() && result.back().strides == whole) {
      result.back() = {result.back().length * axis.length, axis.strides};
    } else {
      result.push_back(axis);
    }
  }
  if (result.empty()) result.push_back({1, {1, 1, 1, 1}});
  return result;
}

Offsets offsetsOf(std::span<const Axis> axes, s64 index) {
  Offsets offsets{};
  for (size_t at = axes.size(); at-- > 0 && index != 0; index /= axes[at].length)
    advance(offsets, axes[at].strides, index % axes[at].length);
  return offsets;
}

void forEachRun(const Axes& axes, s64 begin, s64 end, s64 longest,
                FunctionRef<void(const Run&)> visit) {
  const Axis& inner = axes.back();
  // Stepping along the next axis saves the divisions of most rows.
  const Axis next = axes.size() > 1 ? axes[axes.size() - 2] : Axis{};
  Run run{inner, offsetsOf(axes, begin)};
  s64 column = begin % inner.length, row = begin / inner.length % next.length;
  while (begin < end) {
    run.length = std::min({inner.length - column, end - begin, longest});
    visit(run);
    begin += run.length;
    if (column + run.length < inner.length) {
      column += run.length;
      advance(run.start, inner.strides, run.length);
    } else if (++row < next.length) {
      advance(run.start, inner.strides, -std::exchange(column, 0));
      advance(run.start, next.strides, 1);
    } else {
      column = row = 0;
      run.start = offsetsOf(axes, begin);
    }
  }
}

void spreadRuns(const Dims& dims, std::initializer_list<const Dims*> strides,
                FunctionRef<void(const Run&)> visit) {
  Axes axes;
  for (const size_t at : outermostFirst(**strides.begin())) {
    Axis& axis = axes.emplace_back(Axis{dims[at]});
    std::ranges::transform(strides, axis.strides.begin(),
                           [&](const Dims* of) { return (*of)[at]; });
  }
  axes = merged(axes);
  parallelRanges(countOf(axes), kGrain,
                 [&](s64 begin, s64 end) { forEachRun(axes, begin, end, kLongestRun, visit); });
}

}  // namespace margay::libraries::cudnn
