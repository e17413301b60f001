#include "emulator/machine/x86/texture_filter.h"

#include "emulator/semantics/float_format.h"

namespace margay::texture::warp {
inline namespace MARGAY_WIDTH {
namespace {

using semantics::kF16;
using semantics::kF32;
using simd::all;

MARGAY_SIMD Ints dropFraction(Ints sum) { return (sum + s32{kOne / 2}) >> kFractionBits; }

MARGAY_SIMD Ints filterNorm(std::span<const Quads> footprint, u32 channel, u32 bits,
                            bool isSigned) {
  Ints sum{};
  for (const Quads& quad : footprint) {
    for (const Tap& tap : std::span(quad.taps, quad.count)) {
      const Ints stored = tap.texels.channels[channel];
      sum += tap.weight * (isSigned ? simd::signExtend(stored, bits) : stored);
    }
  }
  if (!isSigned) return normalise(dropFraction(bits == 8 ? sum * 0x101 : sum), kUnormScale);
  return normalise(bits == 8 ? sum + (((sum >> 4) + (sum >> 12) + 4) >> 3) : dropFraction(sum),
                   kSnormScale);
}

/// A double for each lane, which holds a fixed-point sum exactly.
struct Doubles {
  simd::Doubles parts[2];
};

MARGAY_SIMD Doubles operator*(const Doubles& a, const Doubles& b) {
  return {{a.parts[0] * b.parts[0], a.parts[1] * b.parts[1]}};
}
MARGAY_SIMD Doubles operator+(const Doubles& a, const Doubles& b) {
  return {{a.parts[0] + b.parts[0], a.parts[1] + b.parts[1]}};
}

MARGAY_SIMD Doubles powersOfTwo(Ints exponents) {
  Doubles powers;
  simd::joinWords(Ints{}, (exponents + 1023) << 20, powers.parts);
  return powers;
}

MARGAY_SIMD Doubles toDoubles(Ints x) {
  constexpr double kZero = 0x1p52 + 0x1p31;
  simd::Doubles biased[2];
  simd::joinWords(x ^ INT32_MIN, all(0x43300000), biased);
  return {{biased[0] - kZero, biased[1] - kZero}};
}

/// `x` times 2^`exponents`, rounded down.
MARGAY_SIMD Doubles shifted(const Doubles& x, Ints exponents) {
  const Doubles exact = x * powersOfTwo(exponents);
  return {{simd::floor(exact.parts[0]), simd::floor(exact.parts[1])}};
}

/// A sum of weighted terms of up to 28 bits and a sign, in two parts of 22 bits.
struct SplitSum {
  static constexpr u32 kSplit = 14;

  MARGAY_SIMD void add(Ints term, Ints weight) {
    upper += simd::dotHalves(term >> kSplit, weight);
    lower += simd::dotHalves(term & ((1 << kSplit) - 1), weight);
  }

  Ints upper, lower;
};

/// The scalar FloatSum. Exponents are biased here.
template <semantics::FloatFormat kFormat, s32 kKeptBits, bool kSrgb = false>
class FloatSums {
 public:
  MARGAY_SIMD static Ints of(std::span<const Quads> footprint, u32 channel) {
    FloatSums sums;
    for (const Quads& quad : footprint) sums.add(quad, channel, &quad == footprint.data());
    return sums.result();
  }

 private:
  static constexpr bool kFlushes = kFormat.width() == 32;
  static constexpr u32 kPoint = kFormat.fractionBits;
  static constexpr auto kMagnitude = static_cast<s32>(kFormat.signBit() - 1),
                        kInfinity = static_cast<s32>(kFormat.infinity()),
                        kHidden = static_cast<s32>(kFormat.minNormal());

  MARGAY_SIMD FloatSums() = default;

  MARGAY_SIMD static Ints exponentsOf(Ints magnitudes) {
    return kFlushes ? magnitudes >> kPoint : simd::max(magnitudes >> kPoint, all(1));
  }

  MARGAY_SIMD void add(const Quads& quad, u32 channel, bool isFirst) {
    Ints magnitudes[4], signs[4], top{};
    for (u32 i = 0; i < quad.count; ++i) {
      const Tap& tap = quad.taps[i];
      const Ints stored = tap.texels.channels[channel];
      const Ints value = kSrgb ? srgbToHalves(stored) : stored, magnitude = value & kMagnitude;
      signs[i] = simd::shiftUp(value, 32 - kFormat.width());
      const Ints special = tap.touched & (magnitude >= kInfinity), isNan = magnitude > kInfinity;
      anyPositive_ |= tap.touched & ~signs[i];
      positiveInfinity_ |= special & (~signs[i] | isNan);
      negativeInfinity_ |= special & (signs[i] | isNan);
      const Ints counts = (magnitude >= (kFlushes ? kHidden : 1)) & (tap.weight > 0);
      magnitudes[i] = magnitude & counts;
      top = simd::max(top, kSrgb ? srgbToHalves(stored | 7) & counts : magnitudes[i]);
    }
    const Ints exponent = exponentsOf(top);
    SplitSum sum{};
    for (u32 i = 0; i < quad.count; ++i) {
      const Ints significand =
          (magnitudes[i] & (kHidden - 1)) | simd::min(magnitudes[i] & kInfinity, all(kHidden));
      const Ints kept = simd::shiftDown(simd::shiftUp(significand, 31 - kPoint), 32 - kKeptBits);
      const Ints aligned = simd::shiftDown(kept, exponent - exponentsOf(magnitudes[i]));
      sum.add(simd::select(signs[i], -aligned, aligned), quad.taps[i].weight);
    }
    accumulate(toDoubles(sum.upper) * powersOfTwo(all(SplitSum::kSplit)) + toDoubles(sum.lower),
               exponent, isFirst);
  }

  MARGAY_SIMD void accumulate(const Doubles& sum, Ints exponent, bool isFirst) {
    const Ints common =
        simd::max(exponent_, exponent + ((kFormat.bias() - exponent) & kDigitSlack));
    const Ints shift = exponent - common + kDigitSlack;
    total_ = isFirst ? sum * powersOfTwo(shift)
                     : shifted(total_, exponent_ - common) + shifted(sum, shift);
    exponent_ = common;
  }

  /// To the format's precision, with ties away from zero: `x` has 40 bits, so the nudge moves
  /// nothing else across a tie. The sign of a zero is kept.
  MARGAY_SIMD static simd::Doubles rounded(simd::Doubles x) {
    using simd::Longs;
    constexpr double kLeastNormal = kFlushes ? 0x1p-126 : 0x1p-14;
    const Longs sign = Longs(x) & INT64_MIN;
    const simd::Doubles magnitude = simd::Doubles(Longs(x) ^ sign) * (1 + 0x1p-46);
    auto leading = simd::Doubles(Longs(magnitude) & static_cast<s64>(semantics::kF64.infinity()));
    if (!kFlushes) leading = leading > kLeastNormal ? leading : kLeastNormal;
    const simd::Doubles large = leading * static_cast<double>(u64{1} << (52 - kPoint));
    simd::Doubles result = magnitude + large - large;
    if (kFlushes) result = result >= kLeastNormal ? result : 0;
    return simd::Doubles(Longs(result) | sign);
  }

  MARGAY_SIMD Ints result() const {
    constexpr s32 kScale = kFormat.bias() + kKeptBits - 1 + kDigitSlack + s32{kFractionBits};
    const Doubles exact = total_ * powersOfTwo(exponent_ - kScale);
    // Where every texel is negative, so is their sum, or it is a zero that takes their sign.
    const Ints finite = Ints(simd::toFloats(rounded(exact.parts[0]), rounded(exact.parts[1]))) |
                        (~anyPositive_ & INT32_MIN);
    constexpr s32 kNan = static_cast<s32>(lowBits(kF32.exponentBits + kPoint) << (23 - kPoint));
    const Ints infinite = static_cast<s32>(kF32.infinity()) | (negativeInfinity_ & INT32_MIN);
    const Ints special = simd::select(positiveInfinity_ & negativeInfinity_, all(kNan), infinite);
    return simd::select(positiveInfinity_ | negativeInfinity_, special, finite);
  }

  Doubles total_{};
  Ints exponent_{};
  // Only the top bits of these count.
  Ints anyPositive_{}, positiveInfinity_{}, negativeInfinity_{};
};

/// FloatSums of one quad of F32s, in floats. Returns false unless every texel is finite, and the
/// largest of each lane's is either 0 or far from subnormal.
template <u32 kTaps>
MARGAY_SIMD bool sumOrdinaryFloats(const Tap* taps, u32 channel, Ints& result) {
  constexpr s32 kOneAsFloat = kF32.bias() << kF32.fractionBits,
                kInfinity = static_cast<s32>(kF32.infinity()),
                kLeast = std::bit_cast<s32>(0x1p-90F);
  Ints largest{}, top{}, allNegative = all(INT32_MIN);
#pragma GCC unroll 4
  for (const Tap& tap : std::span(taps, kTaps)) {
    const Ints stored = tap.texels.channels[channel], magnitude = stored & INT32_MAX;
    largest = simd::max(largest, magnitude);
    top = simd::max(top, tap.weight > 0 ? magnitude : 0);
    allNegative &= stored | ~tap.touched;
  }
  if (simd::bitsOf((kInfinity - 1 - largest) | ((top - kLeast) & -top)) != 0) return false;
  const Ints unit =
      (simd::max(top, all(kLeast)) & kInfinity) - ((kKeptOfFloats - 1) << kF32.fractionBits);
  const auto scale = Floats(2 * kOneAsFloat - unit);
  SplitSum sum{};
#pragma GCC unroll 4
  for (const Tap& tap : std::span(taps, kTaps))
    sum.add(simd::truncated(Floats(tap.texels.channels[channel]) * scale), tap.weight);
  const Floats upper = simd::toFloats(sum.upper) * float{1 << SplitSum::kSplit},
               lower = simd::toFloats(sum.lower);
  // A quarter more takes a tie away from zero. A sum of 24 bits is exact without it.
  const auto even = Ints(upper + lower);
  const Ints nudge = (even & INT32_MAX) >= std::bit_cast<s32>(0x1p24F)
                         ? (even & INT32_MIN) | std::bit_cast<s32>(0.25F)
                         : 0;
  const Floats away = upper + (lower + Floats(nudge));
  result = Ints(away * Floats(unit - (s32{kFractionBits} << kF32.fractionBits))) | allNegative;
  return true;
}

/// Most programs sample at the centres of texels, where a float comes through unchanged unless it
/// is a NaN or a subnormal.
MARGAY_SIMD Ints filterFloats(std::span<const Quads> footprint, u32 channel) {
  if (footprint.size() == 1 && footprint[0].count == 1) {
    const Tap& tap = footprint[0].taps[0];
    const Ints stored = tap.texels.channels[channel], magnitude = stored & INT32_MAX;
    const Ints changes = (tap.weight != s32{kOne}) |
                         (magnitude > static_cast<s32>(kF32.infinity())) |
                         ((magnitude > 0) & (magnitude < static_cast<s32>(kF32.minNormal())));
    if (simd::bitsOf(changes) == 0) return stored;
  }
  if (footprint.size() == 1) {
    const auto& [taps, count] = footprint[0];
    Ints sum;
    if (count == 4 ? sumOrdinaryFloats<4>(taps, channel, sum)
                   : count == 2 && sumOrdinaryFloats<2>(taps, channel, sum))
      return sum;
  }
  return FloatSums<kF32, kKeptOfFloats>::of(footprint, channel);
}

}  // namespace

[[gnu::flatten]] MARGAY_SIMD Ints filter(Format format, std::span<const Quads> footprint,
                                         u32 channel) {
  switch (format.encodingOf(channel)) {
    case Encoding::Unorm: return filterNorm(footprint, channel, format.bits, false);
    case Encoding::Snorm: return filterNorm(footprint, channel, format.bits, true);
    case Encoding::Srgb: return FloatSums<kF16, kKeptOfSrgb, true>::of(footprint, channel);
    default:
      return format.bits == 32 ? filterFloats(footprint, channel)
                               : FloatSums<kF16, kKeptOfHalves>::of(footprint, channel);
  }
}

}  // namespace MARGAY_WIDTH
}  // namespace margay::texture::warp
