// Cluster launch control. A response has four words, laid out as ptxas reads them.
#pragma once

#include "emulator/recipes/specials.h"
#include "emulator/recipes/transfers.h"

namespace margay::ir::recipes {

/// Writes the response and signals the barrier, in this block or in all of its cluster.
inline void tryCancel(Builder& builder, const MemoryOperand& response, const MemoryOperand& barrier,
                      bool toAll) {
  std::vector<Operand> answer(4);
  for (Operand& word : answer) word = builder.reg(RegClass::B32);
  builder.emit(Op::CancelCluster, {}, answer, {});
  const Expr yz = Expr(builder, Type::U32, answer[3]) << 16 | answer[2];
  const auto deliver = [&](const MemoryOperand& to, const MemoryOperand& signalled) {
    builder.emit(Op::Store, {.type = Type::U32, .space = to.space}, {},
                 {to.base, to.offset, answer[1], yz.operand(), answer[0], imm32(0)});
    completeBytes(builder, signalled, imm32(4 * sizeof(u32)));
  };
  if (!toAll) return deliver(response, barrier);
  const Expr blocks = (yz.like(1) << volume(builder, Special::ClusterDimX)) - 1;
  forEachBlock(builder, blocks.operand(), [&](const Expr& rank) {
    deliver(inBlock(builder, response, rank), inBlock(builder, barrier, rank));
  });
}

/// From the upper half of a response.
inline Expr wasCancelled(const Expr& upper) { return equal(upper & 1, 1); }

/// From its lower half.
inline Expr cancelledBlock(const Expr& lower, u32 axis) {
  return (axis == 0 ? lower : lower >> (16 + 16 * axis) & 0xffff).to(Type::U32);
}

}  // namespace margay::ir::recipes
