// Finds ptxas's divisions, reciprocals and square roots, which x86 has instructions for.
//
// Each is a few Newton steps from an approximation, and a branch to one of ptxas's own routines for
// the operands that those cannot round correctly. Both ways give the IEEE result. The routine's
// name says which operation it is, and the last step has the operands.
#pragma once

#include <map>

#include "jit/ssa/graph.h"

namespace margay::jit {

enum class RoundedOp : u8 { Quotient, FlushedQuotient, Root, FlushedRoot };

/// Found in one graph, they guide the next.
struct RoundedOps {
  struct Result {
    RoundedOp op;
    ir::RegId low, high;  ///< `high` is kNone for a float.
  };

  /// For each block that branches to such a routine, its other successor.
  std::map<BlockId, BlockId> fastWays;
  /// By the block at whose end the steps' result is in its registers.
  std::multimap<BlockId, Result> results;
};

/// `highOf` is that of WordPairs.
RoundedOps findRoundedOps(const Graph& graph,
                          const std::map<std::pair<BlockId, ir::RegId>, ir::RegId>& highOf);

/// Whether one of a block's instructions finds the lanes that take its branch.
bool splitsGroup(const ir::Block& block, const ir::Inst& inst);

/// The last step adds a multiple of a residual to an estimate, and the residual is
/// `addend + factor * estimate`, or minus that.
struct Residual {
  ValueId addend, factor;
  bool negated;
};
std::optional<Residual> residualOf(const Graph& graph, ValueId lastStep);

}  // namespace margay::jit
