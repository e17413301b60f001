// Sums over each channel of a tensor, and maps that differ by channel, for batch normalisation.
#pragma once

#include "libraries/common/jobs.h"
#include "libraries/cudnn/core/layout.h"

namespace margay::libraries::cudnn::legacy {

/// Sees a packed tensor as three axes, of which the channels are the middle one.
class Channels {
 public:
  /// The channels are the axes on which `parameters` is longer than 1.
  Channels(const Layout& x, const Dims& parameters) : order_(x.strides) {
    if (!fold(x.dims, parameters)) {
      order_ = packedStrides(x.dims);
      fold(x.dims, parameters);
    }
  }

  /// The strides in whose order the tensors and the parameters must be packed.
  const Dims& order() const { return order_; }
  s64 count() const { return count_; }
  /// The elements of one channel.
  s64 population() const { return outer_ * inner_; }

  /// Calls `visit(element, channel)` for every element.
  template <class Visit>
  void forEach(Visit visit) const {
    const s64 length = inner_ > 1 ? inner_ : count_;
    parallelRanges(outer_ * count_ * inner_ / length, kGrain / length, [&](s64 begin, s64 end) {
      for (s64 row = begin; row < end; ++row) {
        const s64 first = row * length, channel = row % count_;
        if (inner_ > 1) {
          for (s64 i = 0; i < length; ++i) visit(first + i, channel);
        } else {
          for (s64 i = 0; i < length; ++i) visit(first + i, i);
        }
      }
    });
  }

  /// For each channel, the mean of `term(element, channel)`.
  template <class Term>
  std::vector<double> means(Term term) const {
    std::vector<double> result(static_cast<size_t>(count_));
    double* sums = result.data();
    const s64 grain = std::max(kGrain / population(), inner_ > 1 ? 1 : kLine);
    parallelRanges(count_, grain, [&](s64 begin, s64 end) {
      for (s64 outer = 0; outer < outer_; ++outer) {
        if (inner_ > 1) {
          for (s64 at = begin; at < end; ++at) sums[at] += rowSum(term, outer * count_ + at, at);
        } else {
          for (s64 at = begin; at < end; ++at) sums[at] += term(outer * count_ + at, at);
        }
      }
    });
    for (double& sum : result) sum /= static_cast<double>(population());
    return result;
  }

 private:
  static constexpr s64 kGrain = 32'768;
  /// So many floats fill a line of the cache.
  static constexpr s64 kLine = 16;

  /// Returns whether the channels' axes are together in this order.
  bool fold(const Dims& dims, const Dims& parameters) {
    outer_ = count_ = inner_ = 1;
    for (const size_t axis : outermostFirst(order_)) {
      if (parameters[axis] > 1 && inner_ > 1) return false;
      (parameters[axis] > 1 ? count_ : count_ > 1 ? inner_ : outer_) *= dims[axis];
    }
    if (count_ == 1) std::swap(outer_, inner_);
    return true;
  }

  template <class Term>
  double rowSum(Term term, s64 row, s64 channel) const {
    constexpr s64 kLanes = 8;
    double lanes[kLanes] = {}, sum = 0;
    s64 at = row * inner_;
    const s64 end = at + inner_;
    for (; at + kLanes <= end; at += kLanes) {
      for (s64 lane = 0; lane < kLanes; ++lane) lanes[lane] += term(at + lane, channel);
    }
    for (; at < end; ++at) sum += term(at, channel);
    for (const double lane : lanes) sum += lane;
    return sum;
  }

  Dims order_;
  s64 outer_ = 1, count_ = 1, inner_ = 1;
};

}  // namespace margay::libraries::cudnn::legacy
