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

Expr activeMask(Builder& builder) {
  return {builder, Type::U32, builder.value(Op::ActiveMask, Type::U32, {})};
}

Expr ballot(Builder& builder, Operand members, Operand vote, u16 flags) {
  return {builder, Type::U32,
          builder.value(Op::Ballot, {.type = Type::U32, .flags = flags}, {members, vote})};
}

Expr outcome(Builder& builder, Operand members, Vote mode, Operand vote, Operand ayes, u16 flags) {
  const Expr those(builder, Type::U32, ayes);
  if (mode == Vote::Any) return those.compare(Compare::Ne, 0);
  const Expr unopposed =
      equal(ballot(builder, members, (~Expr(builder, Type::Pred, vote)).operand(), flags), 0);
  return mode == Vote::All ? unopposed : unopposed | equal(those, 0);
}

Expr matchAny(Builder& builder, Operand members, Operand value) {
  const Operand same = builder.reg(RegClass::B32);
  builder.emit(Op::Match, {.type = typeOf(value.cls)}, {same}, {members, value});
  return {builder, Type::U32, same};
}

std::pair<Expr, Expr> matchAll(Builder& builder, Operand members, Operand value) {
  const Expr same = matchAny(builder, members, value),
             agree = equal(same, ballot(builder, members));
  return {agree.select(same, 0), agree};
}

Expr floatExtremum(Builder& builder, Operand members, const Expr& value, bool least,
                   bool propagatesNan) {
  constexpr u32 kCanonicalNan = 0x7fff'ffff;
  // This is its own inverse, and puts floats in the order of signed integers.
  const auto flipped = [](const Expr& x) { return x ^ ((x >> 31).asUnsigned() >> 1); };
  const Expr key = value.compare(Compare::Num, value)
                       .select(flipped(value.asSigned()),
                               least == propagatesNan ? ~kCanonicalNan : kCanonicalNan);
  const Mods mods{.type = Type::S32,
                  .aux = static_cast<u32>(least ? AtomicOp::Min : AtomicOp::Max)};
  const Expr best = key.like(builder.value(Op::Redux, mods, {members, key.operand()}));
  return equal(best, ~kCanonicalNan).select(best.like(kCanonicalNan), flipped(best)).as(Type::F32);
}

std::pair<Expr, Expr> elect(Builder& builder, const Expr& candidates) {
  const Expr leader = lowestLane(candidates);
  return {leader, equal(leader, builder.special(Special::LaneId))};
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
