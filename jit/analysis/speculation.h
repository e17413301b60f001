// Accesses whose addresses have no known shape, but most likely have one all the same.
#pragma once

#include <unordered_map>

#include "jit/analysis/shapes.h"

namespace margay::jit {

/// An index that is clamped, wrapped, or divided by a row's length is consecutive or constant in
/// nearly every warp. Generated code tests for that, so a wrong assumption costs only time.
class Speculation {
 public:
  struct Assumption {
    /// Arithmetic that only this address needs, in order. While the assumption holds it is done on
    /// scalars, and only its operands are tested, which other accesses may share.
    std::vector<ValueId> deferred;
  };

  Speculation(const Graph& graph, const Shapes& shapes);

  /// Null for an access that has a shape, or no likely one.
  const Assumption* of(ValueId access) const {
    const auto found = assumptions_.find(access);
    return found == assumptions_.end() ? nullptr : &found->second;
  }
  bool isDeferred(ValueId value) const { return deferred_[value]; }
  /// From lane to lane, for a value that a speculated address is made of.
  s64 strideOf(ValueId value) const { return static_cast<s64>(settled(value)); }

 private:
  double slopeOf(const Node& node) const;
  double slopeOfBinary(const Node& node, double steepest) const;
  double settled(ValueId value) const;
  void consider(ValueId access);
  void defer(ValueId value, BlockId block, u32 depth, Assumption& assumption);

  const Graph& graph_;
  const Shapes& shapes_;
  std::vector<double> slopes_;  ///< The likely growth from lane to lane, or NaN.
  std::vector<bool> deferred_;
  std::unordered_map<ValueId, Assumption> assumptions_;
};

}  // namespace margay::jit
