#include "emulator/machine/x86/texture_filter.h"

#include "emulator/semantics/float_format.h"

namespace margay::texture::warp {
namespace {

using avx2::all;
using semantics::kF16;
using semantics::kF32;

/// For a factor of 16 bits and a sign, and a weight.
MARGAY_AVX2 Ints shortProduct(Ints factor, Ints weight) {
  return Ints(_mm256_madd_epi16(__m256i(factor), __m256i(weight)));
}

MARGAY_AVX2 Ints dropFraction(Ints sum) { return (sum + s32{kOne / 2}) >> kFractionBits; }

MARGAY_AVX2 Ints filterNorm(std::span<const Quads> footprint, u32 channel, u32 bits,
                            bool isSigned) {
  Ints sum{};
  for (const Quads& quad : footprint) {
    for (const Tap& tap : std::span(quad.taps, quad.count)) {
      const Ints stored = tap.texels.channels[channel];
      sum += tap.weight * (isSigned ? avx2::signExtend(stored, bits) : stored);
    }
  }
  if (!isSigned) return normalise(dropFraction(bits == 8 ? sum * 0x101 : sum), kUnormScale);
  return normalise(bits == 8 ? sum + (((sum >> 4) + (sum >> 12) + 4) >> 3) : dropFraction(sum),
                   kSnormScale);
}

/// Eight doubles, which hold a fixed-point sum exactly.
struct Doubles {
  __m256d low, high;
};

MARGAY_AVX2 Doubles operator*(const Doubles& a, const Doubles& b) {
  return {a.low * b.low, a.high * b.high};
}
MARGAY_AVX2 Doubles operator+(const Doubles& a, const Doubles& b) {
  return {a.low + b.low, a.high + b.high};
}

// `low` has lanes 0, 1, 4 and 5, since no value then crosses the middle of a vector.

MARGAY_AVX2 Doubles powersOfTwo(Ints exponents) {
  const auto tops = __m256i((exponents + 1023) << 20);
  return {__m256d(_mm256_unpacklo_epi32(__m256i{}, tops)),
          __m256d(_mm256_unpackhi_epi32(__m256i{}, tops))};
}

MARGAY_AVX2 Doubles toDoubles(Ints x) {
  constexpr double kZero = 0x1p52 + 0x1p31;
  const auto biased = __m256i(x ^ INT32_MIN), top = __m256i(all(0x43300000));
  return {__m256d(_mm256_unpacklo_epi32(biased, top)) - kZero,
          __m256d(_mm256_unpackhi_epi32(biased, top)) - kZero};
}

MARGAY_AVX2 Ints toFloatBits(const Doubles& x) {
  const Floats mixed = _mm256_set_m128(_mm256_cvtpd_ps(x.high), _mm256_cvtpd_ps(x.low));
  return Ints(_mm256_permute4x64_pd(__m256d(mixed), 0xd8));
}

/// `x` times 2^`exponents`, rounded down.
MARGAY_AVX2 Doubles shifted(const Doubles& x, Ints exponents) {
  const Doubles exact = x * powersOfTwo(exponents);
  return {_mm256_floor_pd(exact.low), _mm256_floor_pd(exact.high)};
}

/// The scalar FloatSum. Exponents are biased here.
template <semantics::FloatFormat kFormat, s32 kKeptBits, bool kSrgb = false>
class FloatSums {
 public:
  MARGAY_AVX2 static Ints of(std::span<const Quads> footprint, u32 channel) {
    FloatSums sums;
    for (const Quads& quad : footprint) sums.add(quad, channel, &quad == footprint.data());
    return sums.result();
  }

 private:
  static constexpr bool kFlushes = kFormat.width() == 32;
  static constexpr u32 kPoint = kFormat.fractionBits, kSplit = 14;
  static constexpr auto kMagnitude = static_cast<s32>(kFormat.signBit() - 1),
                        kInfinity = static_cast<s32>(kFormat.infinity()),
                        kHidden = static_cast<s32>(kFormat.minNormal());

  MARGAY_AVX2 FloatSums() = default;

  MARGAY_AVX2 static Ints exponentsOf(Ints magnitudes) {
    return kFlushes ? magnitudes >> kPoint : avx2::max(magnitudes >> kPoint, all(1));
  }

  MARGAY_AVX2 void add(const Quads& quad, u32 channel, bool isFirst) {
    Ints magnitudes[4], signs[4], top{};
    for (u32 i = 0; i < quad.count; ++i) {
      const Tap& tap = quad.taps[i];
      const Ints stored = tap.texels.channels[channel];
      const Ints value = kSrgb ? srgbToHalves(stored) : stored, magnitude = value & kMagnitude;
      signs[i] = avx2::shiftUp(value, 32 - kFormat.width());
      const Ints special = tap.touched & (magnitude >= kInfinity), isNan = magnitude > kInfinity;
      anyPositive_ |= tap.touched & ~signs[i];
      positiveInfinity_ |= special & (~signs[i] | isNan);
      negativeInfinity_ |= special & (signs[i] | isNan);
      const Ints counts = (magnitude >= (kFlushes ? kHidden : 1)) & (tap.weight > 0);
      magnitudes[i] = magnitude & counts;
      top = avx2::max(top, kSrgb ? srgbToHalves(stored | 7) & counts : magnitudes[i]);
    }
    const Ints exponent = exponentsOf(top);
    Ints upper{}, lower{};
    for (u32 i = 0; i < quad.count; ++i) {
      const Ints significand =
          (magnitudes[i] & (kHidden - 1)) | avx2::min(magnitudes[i] & kInfinity, all(kHidden));
      const Ints kept = avx2::shiftDown(avx2::shiftUp(significand, 31 - kPoint), 32 - kKeptBits);
      const Ints aligned = avx2::shiftDown(kept, exponent - exponentsOf(magnitudes[i]));
      const Ints term = avx2::select(signs[i], -aligned, aligned);
      upper += shortProduct(term >> kSplit, quad.taps[i].weight);
      lower += shortProduct(term & ((1 << kSplit) - 1), quad.taps[i].weight);
    }
    accumulate(toDoubles(upper) * powersOfTwo(all(kSplit)) + toDoubles(lower), exponent, isFirst);
  }

  MARGAY_AVX2 void accumulate(const Doubles& sum, Ints exponent, bool isFirst) {
    const Ints common =
        avx2::max(exponent_, exponent + ((kFormat.bias() - exponent) & kDigitSlack));
    const Ints shift = exponent - common + kDigitSlack;
    total_ = isFirst ? sum * powersOfTwo(shift)
                     : shifted(total_, exponent_ - common) + shifted(sum, shift);
    exponent_ = common;
  }

  /// To the format's precision, with ties away from zero: `x` has 40 bits, so the nudge moves
  /// nothing else across a tie. The sign of a zero is kept.
  MARGAY_AVX2 static __m256d rounded(__m256d x) {
    constexpr double kLeastNormal = kFlushes ? 0x1p-126 : 0x1p-14;
    const __m256d sign = _mm256_and_pd(x, _mm256_set1_pd(-0.0));
    const __m256d magnitude = _mm256_xor_pd(x, sign) * (1 + 0x1p-46);
    __m256d leading = _mm256_and_pd(magnitude, _mm256_set1_pd(HUGE_VAL));
    if (!kFlushes) leading = _mm256_max_pd(leading, _mm256_set1_pd(kLeastNormal));
    const __m256d large = leading * static_cast<double>(u64{1} << (52 - kPoint));
    __m256d result = magnitude + large - large;
    if (kFlushes) result = _mm256_and_pd(result, __m256d(result >= kLeastNormal));
    return _mm256_or_pd(result, sign);
  }

  MARGAY_AVX2 Ints result() const {
    constexpr s32 kScale = kFormat.bias() + kKeptBits - 1 + kDigitSlack + s32{kFractionBits};
    const Doubles exact = total_ * powersOfTwo(exponent_ - kScale);
    // Where every texel is negative, so is their sum, or it is a zero that takes their sign.
    const Ints finite =
        toFloatBits({rounded(exact.low), rounded(exact.high)}) | (~anyPositive_ & INT32_MIN);
    constexpr s32 kNan = static_cast<s32>(lowBits(kF32.exponentBits + kPoint) << (23 - kPoint));
    const Ints infinite = static_cast<s32>(kF32.infinity()) | (negativeInfinity_ & INT32_MIN);
    const Ints special = avx2::select(positiveInfinity_ & negativeInfinity_, all(kNan), infinite);
    return avx2::select(positiveInfinity_ | negativeInfinity_, special, finite);
  }

  Doubles total_{};
  Ints exponent_{};
  // Only the top bits of these count.
  Ints anyPositive_{}, positiveInfinity_{}, negativeInfinity_{};
};

/// Most programs sample at the centres of texels, where a float comes through unchanged unless it
/// is a NaN or a subnormal.
MARGAY_AVX2 Ints filterFloats(std::span<const Quads> footprint, u32 channel) {
  if (footprint.size() == 1 && footprint[0].count == 1) {
    const Tap& tap = footprint[0].taps[0];
    const Ints stored = tap.texels.channels[channel], magnitude = stored & INT32_MAX;
    const Ints changes = (tap.weight != s32{kOne}) |
                         (magnitude > static_cast<s32>(kF32.infinity())) |
                         ((magnitude > 0) & (magnitude < static_cast<s32>(kF32.minNormal())));
    if (avx2::bitsOf(changes) == 0) return stored;
  }
  return FloatSums<kF32, kKeptOfFloats>::of(footprint, channel);
}

}  // namespace

[[gnu::flatten]] MARGAY_AVX2 Ints filter(Format format, std::span<const Quads> footprint,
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

}  // namespace margay::texture::warp
