// The special registers that PTX and SASS both have, derived from the few in the IR.
#pragma once

#include "emulator/base/address_map.h"
#include "emulator/recipes/expr.h"

namespace margay::ir::recipes {

inline Expr special(Builder& builder, Special x, u32 axis = 0) {
  const Operand value = builder.special(x, axis);
  return {builder, typeOf(value.cls), value};
}

inline Expr volume(Builder& builder, Special x) {
  const Expr width = special(builder, x), height = special(builder, x, 1);
  return width * height * special(builder, x, 2);
}

/// The lanes whose numbers compare so with this one's.
inline Expr laneMask(Builder& builder, Compare how) {
  const bool inverted = how == Compare::Lt || how == Compare::Le;
  const u32 pattern = how == Compare::Eq                         ? 1
                      : how == Compare::Ge || how == Compare::Lt ? kAllLanes
                                                                 : kAllLanes - 1;
  const Expr mask = Expr(builder, Type::U32, imm32(pattern)) << special(builder, Special::LaneId);
  return inverted ? ~mask : mask;
}

/// In cycles or in nanoseconds.
inline Expr timer(Builder& builder, bool nanoseconds) {
  return {builder, Type::U64,
          builder.value(Op::Clock, {.type = Type::U64, .aux = nanoseconds}, {})};
}

/// The block's number in its cluster.
inline Expr clusterRank(Builder& builder) {
  Expr rank(builder, Type::U32, imm32(0));
  for (const u32 axis : {2U, 1U, 0U}) {
    const Expr size = special(builder, Special::ClusterDimX, axis),
               index = special(builder, Special::BlockIdX, axis).apply(Op::Rem, {size});
    rank = axis == 2 ? index : rank * size + index;
  }
  return rank;
}

/// The shared memory that a block is allocated, given its static bytes.
inline Expr allocatedShared(Builder& builder, Operand staticBytes) {
  const Expr padded = Expr(builder, Type::U32, staticBytes) + (kSharedUnit - 1);
  return (special(builder, Special::DynamicSharedBytes) + padded) & -kSharedUnit;
}

}  // namespace margay::ir::recipes
