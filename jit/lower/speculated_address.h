// Computes a speculated address in scalar registers, and tests that the assumption holds.
#pragma once

#include "jit/lower/lowering.h"

namespace margay::jit {

class SpeculatedAddress {
 public:
  /// Emits no branch, so what it makes serves later accesses too.
  SpeculatedAddress(Lowering& lowering, ValueId address);

  /// That of each row's first lane.
  const Bases& bases() const { return bases_; }
  /// From lane to lane, if the tests pass.
  s64 stride() const { return stride_; }
  /// Branches to `miss` unless every lane, active or not, has that address.
  void test(Label miss) const;

 private:
  struct Pattern {
    Bases bases{};
    s64 stride = 0;
  };
  struct Failure {
    Condition condition;
    Reg value;
    u32 limit;
  };

  Pattern patternOf(ValueId value);
  Pattern ofLinear(ValueId value);
  Pattern ofDeferred(ValueId value);

  Lowering& l_;
  std::vector<Failure> failures_;
  Bases bases_{};
  s64 stride_ = 0;
};

/// What holds between a 32-bit index and the limit if adding `span` to the index would wrap.
std::pair<Condition, u32> wrapTest(s64 span, bool isSigned);
/// What a scalar value of a shape's term adds to its base.
Reg scaledIndex(Builder& b, const Shape& shape, Reg index);

}  // namespace margay::jit
