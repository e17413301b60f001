// The vector forms of division, match, redux and mma give what their plain definitions do.
#include <gtest/gtest.h>

#include "emulator/ir/mma.h"
#include "emulator/machine/ops/handlers.h"
#include "emulator/semantics/evaluate.h"
#include "tests/support/lone_op.h"
#include "tests/support/random_values.h"

namespace margay::test {
namespace {

using ir::Factor;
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

/// How the values of one product are drawn.
enum class Spread : u8 { Ordinary, Wide, NearLimit, Any };

/// A word of floats, or for F64 one float.
u64 randomFloats(Random& random, u32 exponentBits, u32 width, Spread spread) {
  const u32 fractionBits = width - 1 - exponentBits;
  const u64 bias = lowBits(exponentBits - 1), reach = std::min<u64>(bias, 41);
  u64 word = 0;
  for (u32 shift = 0; shift < 32; shift += width) {
    const u64 exponent = spread == Spread::Ordinary ? bias - 3 + random.below(6)
                                                    : bias - reach + random.below(2 * reach);
    u64 bits = (random.next() & ~(lowBits(exponentBits) << fractionBits)) | exponent
                                                                                << fractionBits;
    if (spread == Spread::Wide && exponentBits == 8 && exponent < 87)
      bits += u64{1} << fractionBits;
    if (spread == Spread::NearLimit) bits = ((bias + 1) << fractionBits) - 1 - random.below(3);
    if (spread == Spread::Any && random.oneIn(200))
      bits = random.pick<u64>({1 << 13, lowBits(exponentBits) << fractionBits, ~u64{0}});
    if (spread != Spread::NearLimit && random.oneIn(8)) bits &= u64{1} << (width - 1);
    word |= (bits & lowBits(width)) << shift;
  }
  return word;
}

u64 randomElements(Random& random, Type type, Spread spread) {
  switch (type) {
    case Type::F16: return randomFloats(random, 5, 16, spread);
    case Type::BF16: return randomFloats(random, 8, 16, spread);
    case Type::F32: return randomFloats(random, 8, 32, spread);
    case Type::F64: return randomFloats(random, 11, 64, spread);
    default: return random.value(Type::S32);
  }
}

TEST(WarpHandlers, MultiplyDenseMatrices) {
  struct Kind {
    Factor factor;
    Type element, sum;
  };
  constexpr Kind kKinds[] = {
      {Factor::F16, Type::F16, Type::F32},   {Factor::F16, Type::F16, Type::F16},
      {Factor::BF16, Type::BF16, Type::F32}, {Factor::TF32, Type::F32, Type::F32},
      {Factor::F64, Type::F64, Type::F64},   {Factor::S8, Type::S32, Type::S32},
      {Factor::U8, Type::S32, Type::S32}};
  u32 compared = 0;
  for (u32 seed = 0; seed < 12000; ++seed) {
    Random random(seed);
    const auto [factor, element, sum] = kKinds[random.below(std::size(kKinds))];
    const bool bytes = sum == Type::S32;
    const ir::MmaForm form{random.pick({8U, 16U, 16U}), 4U << random.below(4), factor,
                           bytes ? random.pick({Factor::S8, Factor::U8}) : factor};
    const ir::Mods mods{.type = sum,
                        .from = sum,
                        .flags = bytes && random.oneIn(2) ? ir::kSatFinite : u16{0},
                        .aux = form.encode()};
    if (!ir::isMma(mods)) continue;
    const u32 factors = form.aCount() + form.bCount(), sums = form.sumCount(sum);
    std::vector srcs(1 + factors + sums, ir::classOf(sum));
    srcs[0] = RegClass::B32;
    LoneOp op(Op::Mma, mods, std::vector(sums, ir::classOf(sum)), srcs);
    const auto spread = static_cast<Spread>(random.below(4));
    const u32 firstPadding = random.oneIn(3) ? random.below(kWarpSize) : kWarpSize;
    for (u32 i = 1; i < srcs.size(); ++i) {
      const Type type = i <= factors ? element : sum;
      const bool padded = i <= form.aCount() && !random.oneIn(8);
      fill(op, i, [&](u32 lane) {
        return padded && lane >= firstPadding ? 0 : randomElements(random, type, spread);
      });
    }
    ASSERT_EQ(op.run(kAllLanes), op.run(machine::generalMmaHandler(mods), kAllLanes)) << seed;
    ++compared;
  }
  EXPECT_GT(compared, 3000);
}

}  // namespace
}  // namespace margay::test
