// The registers that hold each value of the graph.
#pragma once

#include "jit/analysis/nans.h"
#include "jit/analysis/shapes.h"
#include "jit/lower/predicates.h"

namespace margay::jit {

using Bases = std::array<Reg, kMaxSlices>;

/// A value is defined in one form: scalar bases, vectors, or for a predicate a lane mask. Any other
/// is made when it is first wanted, outside the loops in which the value is invariant.
class Values {
 public:
  Values(const Graph& graph, const Shapes& shapes, Builder& builder,
         std::vector<std::vector<x86::Inst>>& bodies);

  /// While one exists, code may be skipped, so forms made there are not remembered. In cold code
  /// they are not hoisted either.
  class Skippable {
   public:
    Skippable(Values& values, bool cold)
        : values_(values), cold_(std::exchange(values.cold_, values.cold_ || cold)) {
      ++values.skippable_;
    }
    Skippable(const Skippable&) = delete;
    ~Skippable() {
      --values_.skippable_;
      values_.cold_ = cold_;
    }

   private:
    Values& values_;
    bool cold_;
  };

  /// How a varying value compares with one that grows by a fixed stride along each row.
  struct Run {
    Bases bases{};
    Reg agreeing = kNone;  ///< A bit for each place in a slice, set if all slices agree there.
  };

  bool inColdCode() const { return cold_; }
  void moveTo(BlockId block);
  /// Call when the active lanes may have changed within a block.
  void forgetActive() { active_.reset(); }

  /// The base of a linear value in a row.
  Reg base(ValueId id, u32 row = 0);
  Slices slices(ValueId id);
  /// As `slices`, but with NaNs left loose if `user` does not mind.
  Slices slicesFor(ValueId user, ValueId id);
  /// A predicate's lane mask, in which inactive lanes are arbitrary. If uniform it is 0 or all
  /// ones.
  Reg bits(ValueId id);
  /// The stride must be the same each time for one value.
  Run run(ValueId id, s64 stride);
  bool hasSlices(ValueId id) const {
    return graph_[id].isConstant() || isUsable(forms_[id].looseAt);
  }
  bool hasBits(ValueId id) const { return graph_[id].isConstant() || isUsable(forms_[id].bitsAt); }
  bool hasBases(ValueId id) const {
    return graph_[id].isConstant() || isUsable(forms_[id].basesAt);
  }

  /// The active lanes, as a predicate.
  Slices active();
  Slices predicateOf(Reg bits) { return predicatesOf(b_, bits, graph_.geometry.slices); }

  void defineBases(ValueId id, const Bases& bases);
  void defineSlices(ValueId id, const Slices& slices);
  void defineBits(ValueId id, Reg bits);
  /// For another mask that may be kept in place of the predicate's own.
  void describeBits(ValueId id, Reg bits) { describe(id, bits); }

  u32 baseCount(ValueId id) const { return shapes_[id].perRow ? graph_.geometry.rows : 1; }
  u8 sizeOf(ValueId id) const { return graph_[id].cls == ir::RegClass::B64 ? 8 : 4; }

 private:
  /// Each form, and the block that made it.
  struct Forms {
    Bases bases{};
    Slices loose, exact;
    Reg bits = kNone;
    Run run;
    BlockId basesAt = kNone, looseAt = kNone, exactAt = kNone, bitsAt = kNone, runAt = kNone;
  };

  bool isUsable(BlockId madeAt) const {
    return madeAt != kNone && graph_.dominates(madeAt, block_);
  }
  template <class Form, class Make>
  Form formOf(ValueId id, Form Forms::*form, BlockId Forms::*madeAt, Make make);
  Slices looseSlices(ValueId id);
  Slices spreadLinear(ValueId id);
  Slice scaledTerm(const Shape& shape, Reg term);
  Reg gatherBits(ValueId id);
  void describe(Reg reg, LiveSlot::Role role, u32 firstLane);
  void describe(ValueId id, const Slices& slices);
  void describe(ValueId id, Reg bits);
  void describe(ValueId id, const Bases& bases);
  void describe(ValueId id, const Run& run);

  const Graph& graph_;
  const Shapes& shapes_;
  Nans nans_;
  Builder& b_;
  std::vector<std::vector<x86::Inst>>& bodies_;
  std::vector<Forms> forms_;
  std::optional<Slices> active_;
  BlockId block_ = 0;
  u32 skippable_ = 0;
  bool cold_ = false;
};

}  // namespace margay::jit
