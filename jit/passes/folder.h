// Makes the graph's nodes, simplifying each as it goes.
#pragma once

#include <array>

#include "jit/passes/rounded_ops.h"
#include "jit/passes/word_joiner.h"
#include "jit/ssa/graph.h"

namespace margay::jit {

/// A pure node is first rewritten by algebra, then looked up among those that dominate it, and
/// only then made, outside every loop in which it is invariant. Pure ops are total, so that is
/// safe.
class Folder {
 public:
  explicit Folder(Graph& graph) : graph_(graph), joiner_(graph, *this) {}

  void moveTo(BlockId block) { block_ = block; }
  ValueId constant(ir::RegClass cls, u64 bits);
  ValueId phi(const std::vector<ValueId>& values, ir::RegId reg);
  /// Returns the value of each result. `isRetried` is what `isRetriedSwap` says of it.
  std::vector<ValueId> instruction(const ir::Inst& inst, std::vector<ValueId> args,
                                   bool isRetried = false);
  ValueId readVariable(const ir::Operand& reg);
  void writeVariable(ir::RegId reg, ValueId value);
  ValueId pack(ValueId low, ValueId high) {
    return pure(ir::Op::Pack, {.type = ir::Type::U64}, {low, high});
  }
  /// What some Newton steps stand for; or kNone if the value is not the last of any.
  ValueId rounded(RoundedOp op, ValueId lastStep);
  /// Word 0 or 1 of a 64-bit value.
  ValueId word(ValueId whole, u32 index);

 private:
  friend WordJoiner;

  /// The newest of some values that are alike.
  struct Latest {
    u32 hash = 0;
    ValueId value = kNone;
  };

  Latest& latestLike(const Node& node);
  ValueId add(Node node);
  ValueId intern(Node node);
  ValueId pure(ir::Op op, const ir::Mods& mods, std::vector<ValueId> args);
  ValueId expanded(Node node);
  ValueId withConstant(ir::Op op, ir::Type type, ValueId value, u64 bits);
  std::vector<ValueId> effect(const ir::Inst& inst, std::vector<ValueId> args);
  ValueId readBankWord(const ir::Mods& mods, ir::RegClass cls, u64 offset);
  ValueId special(const ir::Inst& inst);
  std::vector<ValueId> readBank(const ir::Inst& inst, u64 offset);

  // Each returns kNone if it has nothing simpler.
  ValueId rewrite(const Node& node);
  ValueId rewriteWithConstant(const Node& node, u64 bits);
  ValueId rewriteUnsignedDivision(const Node& node, u64 divisor);
  ValueId rewriteShiftRight(const Node& node, u64 count);
  ValueId rewriteExtend(const Node& node);
  ValueId rewritePack(const Node& node);
  ValueId rewriteSelect(const Node& node);

  // In fold_compares.cpp.
  ValueId rewriteCompare(const Node& node);
  ValueId joinCompares(const Node& selection);

  // In fold_quotients.cpp.
  /// Of a product, or of a shift left by a constant.
  std::optional<std::array<ValueId, 2>> factorsOf(ValueId id);
  /// The word that a 64-bit value is the extension of; else kNone.
  ValueId wordOf(ValueId wide, bool isSigned);
  ValueId highWordOfSum(const Node& sum);
  ValueId quotientByShift(const Node& shifted, u64 count, bool isSigned);
  ValueId quotientByCorrection(const Node& selection);
  ValueId remainderBySum(const Node& sum);

  // In fold_atomics.cpp.
  /// Given a compare-and-swap, returns whether it could make the load before that do its work.
  bool joinAtomicSum(const ir::Mods& mods, std::span<const ValueId> args);

  // In fold_addresses.cpp.
  /// The rest of a sum, and its constant part.
  std::pair<ValueId, u64> splitConstant(ValueId id, u32 depth = 0);

  Graph& graph_;
  WordJoiner joiner_;
  BlockId block_ = 0;
  /// An open hash table, since a node for each entry would scatter a large kernel over the heap.
  std::vector<Latest> latest_{64};
  size_t distinct_ = 0;
};

}  // namespace margay::jit
