#include "emulator/recipes/lanes.h"

#include "emulator/ir/mma.h"

namespace margay::ir::recipes {

std::pair<Expr, Expr> shuffle(Builder& builder, Operand members, ShuffleMode mode, Operand value,
                              Operand lane, Operand clamp) {
  const Operand result = builder.reg(RegClass::B32), inRange = builder.reg(RegClass::Pred);
  builder.emit(Op::Shuffle, {.type = Type::U32, .aux = static_cast<u32>(mode)}, {result, inRange},
               {members, value, lane, clamp});
  return {{builder, Type::U32, result}, {builder, Type::Pred, inRange}};
}

/// Lane 4r + q holds columns 2q and 2q + 1 of row r, and needs column r of rows 2q and 2q + 1.
Expr transposeTile(Builder& builder, Operand tile) {
  const Expr lane(builder, Type::U32, builder.special(Special::LaneId));
  const auto fetch = [&](const Expr& from) {
    return shuffle(builder, imm32(kAllLanes), ShuffleMode::Index, tile, from.operand()).first;
  };
  // A shuffle ignores all but the low five bits of a lane's number.
  const Expr upper = lane << 3 | lane >> 3;
  const Expr first = fetch(upper), second = fetch(upper | kQuad);
  return first.apply(Op::Permute,
                     {second, equal(lane & kQuad, 0).select(lane.like(0x5410), 0x7632)});
}

}  // namespace margay::ir::recipes
