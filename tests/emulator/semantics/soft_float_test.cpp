// The soft-float code against the host's own arithmetic, in each of its rounding modes.
#include "emulator/semantics/soft_float.h"

#include <gtest/gtest.h>
#include <xmmintrin.h>

#include <cfenv>
#include <cmath>
#include <random>

namespace margay::semantics {
namespace {

using ir::Round;

constexpr std::pair<Round, int> kModes[] = {{Round::Nearest, FE_TONEAREST},
                                            {Round::Zero, FE_TOWARDZERO},
                                            {Round::Down, FE_DOWNWARD},
                                            {Round::Up, FE_UPWARD}};

class HostEnvironment {
 public:
  HostEnvironment(int mode, bool flush) {
    std::fesetround(mode);
    _MM_SET_FLUSH_ZERO_MODE(flush ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
  }
  ~HostEnvironment() { std::fesetenv(FE_DFL_ENV); }
};

/// Exponents gather at the ends and the middle of the range, and fractions at theirs, so that
/// results cancel, tie, underflow and overflow.
u64 draw(FloatFormat format, std::mt19937_64& random) {
  const u64 top = lowBits(format.exponentBits);
  const u64 exponents[] = {random() % 3, top / 2 - 2 + random() % 4, top - random() % 3, random()};
  const u64 fractions[] = {random() % 3, ~(random() % 3), random() << 40 % format.width(),
                           random()};
  const u64 exponent = exponents[random() % 4] & top, fraction = fractions[random() % 4];
  return format.sign(random() % 2 != 0) | exponent << format.fractionBits |
         (fraction & (format.minNormal() - 1));
}

template <class Float, class Bits>
void compareWithHost(FloatFormat format) {
  const auto value = [](u64 bits) { return std::bit_cast<Float>(static_cast<Bits>(bits)); };
  const auto bits = [&](Float x) -> u64 {
    return std::isnan(x) ? format.canonicalNan() : std::bit_cast<Bits>(x);
  };
  std::mt19937_64 random(1);
  for (const auto& [mode, hostMode] : kModes) {
    for (const bool flush : {false, true}) {
      const HostEnvironment environment(hostMode, flush);
      const Rounding rounding{mode, flush};
      for (int i = 0; i < 20000; ++i) {
        const u64 a = draw(format, random), b = draw(format, random), c = draw(format, random);
        const volatile Float x = value(a), y = value(b), z = value(c);
        const auto operands = [&, hostMode = hostMode] {
          return testing::Message()
                 << std::hex << a << ' ' << b << ' ' << c << " mode " << hostMode;
        };
        ASSERT_EQ(softAdd(format, a, b, rounding), bits(x + y)) << operands();
        ASSERT_EQ(softMul(format, a, b, rounding), bits(x * y)) << operands();
        ASSERT_EQ(softDiv(format, a, b, rounding), bits(x / y)) << operands();
        ASSERT_EQ(softSqrt(format, a, rounding), bits(std::sqrt(x))) << operands();
        if (flush) continue;  // These may be library code, which knows nothing of flushing.
        ASSERT_EQ(softFma(format, a, b, c, rounding), bits(std::fma(x, y, z))) << operands();
        ASSERT_EQ(softRoundToIntegral(format, a, mode), bits(std::nearbyint(x))) << operands();
      }
    }
  }
}

TEST(SoftFloat, AgreesWithTheHostOnF32) { compareWithHost<float, u32>(kF32); }
TEST(SoftFloat, AgreesWithTheHostOnF64) { compareWithHost<double, u64>(kF64); }

TEST(FloatFormat, NarrowFormatsRoundTripAndTieToEven) {
  for (const FloatFormat format : {kE4M3, kE5M2, kF16, kBF16}) {
    for (u64 x = 0; x < format.maxFinite(); ++x) {
      ASSERT_EQ(fromFloat(format, toFloat(format, x)), x);
      const double tie = (toDouble(format, x) + toDouble(format, x + 1)) / 2;
      ASSERT_EQ(fromDouble(format, tie), x + (x & 1));
      ASSERT_EQ(fromDouble(format, tie, {Round::NearestAway}), x + 1);
      ASSERT_EQ(fromDouble(format, -tie, {Round::Up}), format.signBit() | x);
    }
  }
}

TEST(FloatFormat, HasTheKnownLimits) {
  EXPECT_EQ(toFloat(kE4M3, kE4M3.maxFinite()), 448);
  EXPECT_EQ(toFloat(kE5M2, kE5M2.maxFinite()), 57344);
  EXPECT_EQ(toFloat(kF16, kF16.maxFinite()), 65504);
  EXPECT_EQ(toFloat(kF16, 1), 0x1p-24F);
  EXPECT_TRUE(kE4M3.isNan(fromFloat(kE4M3, 1000)));
}

}  // namespace
}  // namespace margay::semantics
