// The state of a graph's translation to low-level IR, and the parts that carry it out.
#pragma once

#include <bit>
#include <set>
#include <string>

#include "jit/analysis/access_groups.h"
#include "jit/analysis/bounds.h"
#include "jit/lower/places.h"
#include "jit/lower/values.h"

namespace margay::jit {

struct Lowering {
  Lowering(const Graph& source, const Shapes& itsShapes, x86::Function& function,
           NativeCode& target);

  /// Makes MXCSR suit an op. It is left as it is in any respect that the op does not care about.
  void needFloatMode(std::optional<ir::Round> round, std::optional<bool> flush);
  /// Goes back to the mode that holds between blocks and across suspend points.
  void restFloatMode() { needFloatMode(ir::Round::Nearest, restingFlush); }
  u32 floatModeOffset(ir::Round round, bool flush);

  /// Whether it is a flat phi of floats, which stays in vector registers, one for each base.
  bool isFlatFloat(ValueId phi) const;

  /// Room in each frame that is not a register's slot, so that merging strands ignores it.
  Pointer reserveInFrame(u32 bytes) {
    native.frameBytes = alignUp(native.frameBytes, std::min(bytes, kWidestVector)) + bytes;
    return x86::inFrame(native.frameBytes - bytes);
  }

  /// Where a strand goes from the current block if none of its lanes is active.
  Label skipLabel() const;

  /// Calls `make(slice)` for each slice.
  template <class Make>
  Slices eachSlice(Make make) {
    Slices result;
    for (u32 s = 0; s < geometry.slices; ++s) {
      b.setSlice(s);
      result[s] = make(s);
    }
    b.setSlice(0);
    return result;
  }

  /// The slices of a flat value, from a vector for each of its bases.
  Slices flatSlices(ValueId id, std::span<const Reg> vectors) {
    return eachSlice([&](u32 s) {
      const Reg same = vectors[shapes[id].perRow ? geometry.rowOf(s) : 0];
      return Slice{same, values.sizeOf(id) == 8 ? same : kNone};
    });
  }

  const Graph& graph;
  const Geometry& geometry;
  const Shapes& shapes;
  const Speculation speculation;
  const AccessGroups groups;
  const std::vector<bool> isLaunchValue;
  NativeCode& native;
  Builder b;
  std::vector<std::vector<x86::Inst>> bodies;  ///< By block, without their endings.
  Values values;
  std::vector<bool> wantsScalar;  ///< By value: whether something reads it as a scalar.
  std::unordered_map<ValueId, SharedCheck> sharedChecks;  ///< By leader.
  std::unordered_map<ValueId, u32> launchScalars;         ///< Their offsets in the context.
  std::unordered_map<u32, std::vector<Reg>> variables;
  std::set<std::pair<BlockId, ir::Op>> prefetchedBlocks;  ///< For a speculated address.
  std::set<std::string> slowOps;

  BlockId block = 0;  ///< The label of block n is n.
  Label finish = 0;
  ir::Round round = ir::Round::Nearest;
  bool flush = false;
  bool restingFlush = false;  ///< Whether most of the kernel's float ops flush subnormals.
};

/// Fills in `function` and the native code's tables. Returns the ops that have no emitter.
std::vector<std::string> lower(const Graph& graph, const Shapes& shapes, x86::Function& function,
                               NativeCode& native);

void lowerControl(Lowering& lowering);
void lowerNode(Lowering& lowering, ValueId id);
void lowerPure(Lowering& lowering, ValueId id);
void lowerApproximation(Lowering& lowering, ValueId id);
void lowerVariable(Lowering& lowering, ValueId id);
/// Makes the moves for a value of `like`'s class, in only some lanes. `masks` has them as a
/// predicate.
void blend(Lowering& lowering, ValueId like, std::span<const x86::PhiMove> moves, Reg lanes,
           const Slices& masks);

// Each of these returns false, having emitted nothing, if it has no code for the node.
bool lowerScalar(Lowering& lowering, ValueId id);
bool lowerAccess(Lowering& lowering, ValueId id);
bool lowerReadLane(Lowering& lowering, ValueId id);
bool lowerCollective(Lowering& lowering, ValueId id);

/// Whether a node compares uniform integers, which a branch can do for itself.
bool isScalarCompare(const Lowering& lowering, ValueId id);
Condition conditionOf(ir::Compare compare, bool isSigned);

/// For a node of which dividesByConstant holds: the quotient is `dividend * factor >> shift`.
struct Reciprocal {
  explicit Reciprocal(u64 divisor)
      : shift(31 + static_cast<u32>(std::bit_width(divisor - 1))),
        factor(static_cast<u32>(((u64{1} << shift) + divisor - 1) / divisor)) {}

  u32 shift;
  u32 factor;
};

/// One slice of a pure op, as its emitter gets it.
struct SliceOp {
  Lowering& l;
  Builder& b;
  const Node& node;
  Slice x, y, z;
  bool negated = false;  ///< For a fused product: whether it is subtracted.
};
using Emitter = Slice (*)(const SliceOp&);

// Each of these is null if it has no code for that form of the op.
Emitter integerEmitter(const Node& node);
Emitter floatEmitter(const Node& node);
Emitter conversionEmitter(const ir::Mods& mods);

Slice wordsToDoubles(Builder& b, Reg words, bool isSigned);
/// `a * b + c`, or if `negated`, `c - a * b`.
Reg fusedSingles(Lowering& lowering, const ir::Mods& mods, Reg a, Reg b, Reg c,
                 bool negated = false);
Reg flushSubnormals(Builder& b, Reg floats);
Reg saturate(Builder& b, Reg floats);
/// The immediate of vroundps and vroundpd.
inline s64 roundingImm(ir::Round round) { return static_cast<s64>(round) | 8; }

}  // namespace margay::jit
