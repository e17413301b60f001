// How each value varies from lane to lane.
#pragma once

#include "jit/analysis/flow.h"

namespace margay::jit {

/// A linear value is `base + stride * column + scale * widen(term)`, where the column is the lane's
/// place in its row. Only the base needs a register, and a scalar one.
struct Shape {
  enum class Kind : u8 { Unknown, Linear, Varying };

  bool isLinear() const { return kind == Kind::Linear; }
  bool isAffine() const { return isLinear() && term == kNone; }
  /// The same throughout each row.
  bool isFlat() const { return isAffine() && stride == 0; }
  /// The same in all active lanes.
  bool isUniform() const { return isFlat() && !perRow; }
  /// How many low bits are zero in every lane.
  u32 laneAlignment() const;
  friend bool operator==(const Shape&, const Shape&) = default;

  Kind kind = Kind::Unknown;
  bool perRow = false;  ///< Whether each row has a base of its own.
  bool signedTerm = false;
  u32 alignment = 0;  ///< Low bits known to be zero: of the base if linear, else of every lane.
  s64 stride = 0;
  /// A 32-bit index inside a 64-bit value. It stays apart because it varies, or because it might
  /// wrap within a row, which only an access through it has to rule out.
  ValueId term = kNone;
  s64 scale = 0;
};

/// Whether a distance in bytes, even times a warp's lanes, is far from overflowing 32 bits.
constexpr bool isSmallStride(s64 stride) { return stride > -(1 << 20) && stride < 1 << 20; }

/// Shapes decide which branches diverge, and divergence decides which phis vary, so the two are
/// found together, from the most hopeful assumption down.
class Shapes {
 public:
  explicit Shapes(const Graph& graph);

  const Shape& operator[](ValueId id) const { return shapes_[id]; }
  const Flow& flow() const { return flow_; }

  /// Whether a 32-bit affine value rises along its row without wrapping, signed or unsigned.
  bool neverWraps(ValueId id) const;
  /// Whether an access is to one word of the local memory of a lane that runs alone.
  bool isLoneLocal(const Node& access) const;
  /// Whether the search went on for so long that every phi was taken to vary.
  bool gaveUp() const { return gaveUp_; }

 private:
  class Solver;

  Shape ofPure(const Node& node) const;
  Shape ofSpecial(const Node& node) const;
  Shape ofLinearOp(const Node& node) const;
  Shape ofExtend(const Node& node) const;
  Shape ofResult(const Node& effect, u32 index) const;
  u32 alignmentOf(const Node& node) const;
  u32 columnBits(const Shape& shape) const;

  const Graph& graph_;
  Flow flow_;
  std::vector<bool> alone_;  ///< By block.
  std::vector<Shape> shapes_;
  bool gaveUp_ = false;
};

/// The space that an access is probably in. A generic address is taken to be local if its constant
/// part is; the access still checks.
ir::Space likelySpace(const Graph& graph, const Node& access);

}  // namespace margay::jit
