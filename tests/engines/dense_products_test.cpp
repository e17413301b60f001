// The vector forms of mma give what its plain definition does.
#include <gtest/gtest.h>

#include "emulator/ir/mma.h"
#include "emulator/machine/ops/handlers.h"
#include "emulator/semantics/float_format.h"
#include "tests/support/lone_op.h"
#include "tests/support/random_values.h"

namespace margay::test {
namespace {

using ir::Factor;
using ir::RegClass;
using ir::Type;
using semantics::FloatFormat;

/// How the floats of one matrix are drawn.
struct Spread {
  s32 centre = 0;
  u32 reach = 3;           ///< Of the exponents, either way.
  u32 zeros = 2;           ///< Of sixteen.
  bool nearLimit = false;  ///< All are just below 2, so that sums pass 31 bits.
  bool special = false;    ///< A few are subnormal, infinite or NaN.
};

u64 randomFloat(Random& random, FloatFormat format, const Spread& spread) {
  const u64 one = static_cast<u64>(format.bias()) << format.fractionBits;
  if (spread.nearLimit) return one + lowBits(format.fractionBits) - random.below(2);
  const u64 bits = random.next();
  if (random.below(16) < spread.zeros) return bits & format.signBit();
  const u64 top = lowBits(format.exponentBits);
  if (spread.special && random.oneIn(200))
    return random.pick<u64>({1, 1 << 13, top << format.fractionBits, ~u64{0}});
  const s32 offset = s32(random.below(2 * spread.reach + 1) - spread.reach);
  const u64 field = std::clamp<s64>(format.bias() + spread.centre + offset, 0, top - 1);
  return (bits & ~(top << format.fractionBits)) | field << format.fractionBits;
}

/// A word of elements, or one F64. Without a format they are integers.
void fill(Random& random, LoneOp& op, u32 source, std::optional<FloatFormat> format,
          const Spread& spread) {
  for (u32 lane = 0; lane < kWarpSize; ++lane) {
    u64 word = format ? 0 : random.value(Type::S32);
    for (u32 shift = 0; format && shift < 32; shift += format->width())
      word |= (randomFloat(random, *format, spread) & lowBits(format->width())) << shift;
    op.setSource(source, lane, word);
  }
}

std::optional<FloatFormat> formatOf(Factor factor) {
  switch (factor) {
    case Factor::E4M3: return semantics::kE4M3;
    case Factor::E5M2: return semantics::kE5M2;
    case Factor::F16: return semantics::kF16;
    case Factor::BF16: return semantics::kBF16;
    case Factor::TF32: return semantics::kF32;
    case Factor::F64: return semantics::kF64;
    default: return std::nullopt;
  }
}

/// Those of A, B and C. Many lie at the edges of what the vector code takes.
std::array<Spread, 3> randomSpreads(Random& random) {
  if (random.oneIn(8)) return {{{.nearLimit = true}, {.nearLimit = true}, {}}};
  std::array<Spread, 3> spreads;
  const bool ordinary = random.oneIn(3), special = random.oneIn(6);
  for (Spread& each : spreads) {
    each.centre = ordinary ? 0 : random.pick({0, 0, -8, -14, -41, -44, -60, -126, 12, 38, 39});
    each.reach = random.pick({0U, 1U, 3U, 12U, 39U});
    each.zeros = random.pick({0U, 2U, 2U, 14U, 15U, 16U});
    each.special = special;
  }
  if (!ordinary) {
    const s32 products = spreads[0].centre + spreads[1].centre;
    spreads[2].centre = random.pick({products, products + 12, 0, -86, -88, -126, 119, 127});
  }
  return spreads;
}

ir::Mods randomMods(Random& random) {
  using enum Factor;
  ir::MmaForm form{random.pick({8U, 16U, 16U, 16U}), 4U << random.below(4),
                   random.pick({F16, F16, BF16, TF32, F64, S8, U8, E4M3, E5M2})};
  form.b = form.a;
  Type sum = form.a == F64 ? Type::F64 : Type::F32;
  if (!ir::isFloat(form.a)) {
    form.b = random.pick({S8, U8});
    sum = Type::S32;
  } else if (ir::bitsOf(form.a) == 8) {
    form.b = random.pick({E4M3, E5M2});
    form.depth = 32;
    form.byteSums = random.pick({ir::ByteSums::Narrow, ir::ByteSums::Wide});
    if (random.oneIn(3)) form.scales = ir::BlockScales::E8Per32;
  }
  if (sum == Type::F32 && random.oneIn(3)) sum = Type::F16;
  return {.type = sum,
          .from = sum,
          .flags = sum == Type::S32 && random.oneIn(2) ? ir::kSatFinite : u16{0},
          .aux = form.encode()};
}

void fillScales(Random& random, LoneOp& op, u32 first) {
  const u32 selectors = random.below(128);
  for (u32 source = first; source < first + 2; ++source) {
    const u32 least = random.pick({120U, 120U, 120U, 0U, 60U, 80U, 150U, 248U});
    for (u32 lane = 0; lane < kWarpSize; ++lane)
      op.setSource(source, lane, least * 0x0101'0101U + (random.next() & 0x0707'0707));
  }
  for (u32 lane = 0; lane < kWarpSize; ++lane) op.setSource(first + 2, lane, selectors);
}

TEST(DenseProducts, HaveTheBitsOfTheDefinition) {
  u32 compared = 0;
  for (u32 seed = 0; seed < 40000; ++seed) {
    Random random(seed);
    const ir::Mods mods = randomMods(random);
    if (!ir::isMma(mods)) continue;
    const auto form = ir::MmaForm::of(mods);
    const u32 sums = form.sumCount(mods.type);
    std::vector srcs(1 + form.aCount() + form.bCount() + sums + form.scaleSources(),
                     ir::classOf(mods.type));
    srcs[0] = RegClass::B32;
    LoneOp op(ir::Op::Mma, mods, std::vector(sums, ir::classOf(mods.type)), srcs);
    const auto [ofA, ofB, ofC] = randomSpreads(random);
    const auto formatOfC =
        mods.type == Type::S32 ? std::nullopt : std::optional(semantics::formatOf(mods.type));
    u32 source = 1;
    const u32 firstPadding = random.oneIn(3) ? random.below(kWarpSize) : kWarpSize;
    for (u32 i = 0; i < form.aCount(); ++i, ++source) {
      fill(random, op, source, formatOf(form.a), ofA);
      if (random.oneIn(8)) continue;
      for (u32 lane = firstPadding; lane < kWarpSize; ++lane) op.setSource(source, lane, 0);
    }
    for (u32 i = 0; i < form.bCount(); ++i) fill(random, op, source++, formatOf(form.b), ofB);
    for (u32 i = 0; i < sums; ++i) fill(random, op, source++, formatOfC, ofC);
    if (form.scaleSources() != 0) fillScales(random, op, source);
    const LaneMask lanes = random.oneIn(50) ? 0x00ff'ffff : kAllLanes;
    ASSERT_EQ(op.run(lanes), op.run(machine::generalMmaHandler(mods), lanes)) << seed;
    ++compared;
  }
  EXPECT_GT(compared, 10000);
}

}  // namespace
}  // namespace margay::test
