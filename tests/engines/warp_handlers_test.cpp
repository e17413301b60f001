// The vector forms of division, match and redux give what their plain definitions do.
#include <gtest/gtest.h>

#include "emulator/machine/ops/handlers.h"
#include "emulator/semantics/evaluate.h"
#include "tests/support/lone_op.h"
#include "tests/support/random_values.h"

namespace margay::test {
namespace {

using ir::Op;
using ir::RegClass;
using ir::Type;
using machine::Lanes;
using Values = std::array<u64, kWarpSize>;

LaneMask randomLanes(Random& random) {
  return random.oneIn(2) ? kAllLanes : static_cast<LaneMask>(random.next()) | 4;
}

template <class Draw>
Values fill(LoneOp& op, u32 source, Draw draw) {
  Values values;
  for (u32 lane = 0; lane < kWarpSize; ++lane)
    op.setSource(source, lane, values[lane] = draw(lane));
  return values;
}

TEST(WarpHandlers, DivideLongIntegers) {
  for (u32 seed = 0; seed < 4000; ++seed) {
    Random random(seed);
    const Op which = random.pick({Op::Div, Op::Rem});
    const ir::Mods mods{.type = random.pick({Type::U64, Type::S64})};
    LoneOp op(which, mods, {RegClass::B64}, {RegClass::B64, RegClass::B64});
    const u64 limit = lowBits(random.pick({20U, 50U, 51U, 51U, 52U, 53U, 64U}));
    const u64 least = random.oneIn(8) ? 0 : 1;
    const Values b =
        fill(op, 1, [&](u32) { return std::max(random.value(Type::U64) & limit, least); });
    const Values a = fill(op, 0, [&](u32 lane) {
      const u64 any = random.value(Type::U64) & limit;
      return random.oneIn(2) || b[lane] == 0 ? any
                                             : (any - any % b[lane] - random.below(2)) & limit;
    });
    const LaneMask lanes = randomLanes(random);
    const std::vector<u64> results = op.run(lanes);
    for (const u32 lane : Lanes(lanes))
      ASSERT_EQ(results[lane], semantics::evaluate(which, mods, a[lane], b[lane], 0)) << seed;
  }
}

TEST(WarpHandlers, MatchAndReduceOverEachLanesMembers) {
  for (u32 seed = 0; seed < 600; ++seed) {
    Random random(seed);
    const bool matches = random.oneIn(3);
    const ir::Mods mods{.type = random.pick({Type::U32, matches ? Type::U64 : Type::S32}),
                        .aux = matches ? 0 : random.below(6)};
    LoneOp op(matches ? Op::Match : Op::Redux, mods, {RegClass::B32},
              {RegClass::B32, ir::classOf(mods.type)});
    const LaneMask lanes = randomLanes(random), group = randomLanes(random);
    const Values members =
        fill(op, 0, [&](u32 lane) { return machine::hasLane(group, lane) ? group : ~group; });
    const Values values = fill(op, 1, [&](u32) { return random.value(mods.type); });
    const std::vector<u64> results = op.run(lanes);
    for (const u32 lane : Lanes(lanes)) {
      u64 expected = matches ? 1U << lane : values[lane];
      for (const u32 other : Lanes(members[lane] & lanes & ~(1U << lane))) {
        expected = matches ? expected | u64{values[other] == values[lane]} << other
                           : semantics::combine(mods, expected, values[other], 0);
      }
      ASSERT_EQ(results[lane], expected) << seed;
    }
  }
}

}  // namespace
}  // namespace margay::test
