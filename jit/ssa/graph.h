// A kernel in SSA form, specialised for one block size, and perhaps for some parameters.
#pragma once

#include <optional>
#include <vector>

#include "emulator/ir/kernel.h"
#include "jit/ssa/assumptions.h"

namespace margay::jit {

using ir::BlockId;
using ir::kNone;
using ValueId = u32;

struct Node {
  enum class Kind : u8 {
    Constant,  ///< `bits`.
    Bank,      ///< What a Load with `mods` reads at offset `bits` of a constant bank.
    Phi,       ///< One argument for each of its block's predecessors.
    Pure,      ///< A pure op, or a special register. The node is its own result.
    Effect,    ///< Any other op. Its results are the `bits` nodes that follow it.
    Result,    ///< Of the Effect that is its one argument.
  };

  bool is(ir::Op which) const { return kind == Kind::Pure && op == which; }
  bool isConstant() const { return kind == Kind::Constant; }
  bool isAccess() const {
    return kind == Kind::Effect &&
           (op == ir::Op::Load || op == ir::Op::Store || op == ir::Op::Atomic);
  }
  /// Whether it is the same number as a signed word and as an unsigned one.
  bool isSmall() const { return bound <= lowBits(31); }
  bool isStrongLoadOrStore() const { return op != ir::Op::Atomic && mods.ordering.isStrong(); }
  bool isFloatOp() const {
    return kind == Kind::Pure && (ir::isFloat(mods.type) || op == ir::Op::Convert);
  }

  Kind kind = Kind::Constant;
  ir::RegClass cls = ir::RegClass::B32;
  ir::Op op = ir::Op::Mov;
  ir::Mods mods;
  BlockId block = 0;
  u64 bits = 0;
  u64 bound = ~u64{0};  ///< No active lane's value, taken as unsigned, is larger.
  std::vector<ValueId> args;
  ir::OriginId origin = kNone;
  u32 uses = 0;
};

/// Blocks keep the numbers, and so the order and the loops, of ir::Kernel.
struct GraphBlock {
  std::span<const BlockId> successors() const { return end.successors(); }

  bool reachable = false;
  std::vector<BlockId> predecessors;  ///< Ascending.
  std::vector<ValueId> phis;
  std::vector<ValueId> nodes;  ///< Pure and Effect nodes, in order.
  ir::Terminator end;
  ValueId condition = kNone;

  BlockId dominator = 0;
  BlockId farDominator = 0;  ///< A skew-binary jump pointer, which makes `dominates` logarithmic.
  u32 depth = 0;
};

/// A value is used outside the loop that defines it only through a phi where the loop is left.
/// Lanes leave at different times, and that phi is what keeps each one's last value.
struct Graph {
  const Node& operator[](ValueId id) const { return nodes[id]; }
  const Node& arg(const Node& node, size_t index) const { return nodes[node.args[index]]; }
  /// The second argument, if the node is this op and that is a constant.
  std::optional<u64> constantOperand(const Node& node, ir::Op op) const {
    return node.is(op) && arg(node, 1).isConstant() ? std::optional(arg(node, 1).bits)
                                                    : std::nullopt;
  }

  std::optional<u32> known(LaunchWord word) const {
    const auto found = assumptions.known.find(word);
    if (found == assumptions.known.end()) return std::nullopt;
    return reliedOn.insert(*found).first->second;
  }

  bool dominates(BlockId a, BlockId b) const {
    while (b > a) b = blocks[b].farDominator >= a ? blocks[b].farDominator : blocks[b].dominator;
    return a == b;
  }

  /// Whether `block` is inside every loop that `definition` is.
  bool inLoopsOf(BlockId definition, BlockId block) const {
    const u32 loop = kernel.loopOf[definition];
    return loop == kNone || kernel.loops[loop].contains(block);
  }

  /// The block before the outermost loop that holds `block` but not `definition`; else `block`.
  BlockId hoisted(BlockId definition, BlockId block) const {
    for (u32 loop = kernel.loopOf[block]; loop != kNone && definition < kernel.loops[loop].header;
         loop = kernel.loops[loop].parent) {
      block = kernel.loops[loop].header - 1;
    }
    return block;
  }

  /// The innermost loop around a block, or null.
  const ir::Loop* loopOf(BlockId block) const {
    return kernel.loopOf[block] == kNone ? nullptr : &kernel.loops[kernel.loopOf[block]];
  }
  bool isHeader(BlockId block) const {
    return loopOf(block) != nullptr && loopOf(block)->header == block;
  }
  bool isLatch(BlockId block) const {
    return loopOf(block) != nullptr && loopOf(block)->latch == block;
  }

  const ir::Kernel& kernel;
  const Assumptions assumptions;
  Geometry geometry{assumptions.block, assumptions.target};
  std::vector<Node> nodes;
  std::vector<GraphBlock> blocks;
  /// Whether some registers are variables, which each lane overwrites, because as values they would
  /// need too many phis.
  bool hasVariables = false;
  mutable KnownWords reliedOn;  ///< What `known` has told.
};

}  // namespace margay::jit
