#include "emulator/texture/filter.h"

#include "emulator/semantics/float_format.h"

namespace margay::texture {
namespace {

using semantics::kF16;
using semantics::kF32;

/// The sum of one channel, each texel read by `value`, with kFractionBits more bits than they have.
template <class Value>
s32 weightedSum(const Footprint& footprint, u32 channel, Value value) {
  s32 sum = 0;
  for (const Quad& quad : footprint) {
    for (u32 i = 0; i < 4; ++i)
      sum += static_cast<s32>(quad.weights[i]) * value(quad.texels[i][channel]);
  }
  return sum;
}

constexpr s32 dropFraction(s32 sum) { return (sum + s32{kOne / 2}) >> kFractionBits; }

// Normalised integers are filtered to 16 bits, whatever their width.
u32 filterUnorm(const Footprint& footprint, u32 channel, u32 bits) {
  const s32 sum = weightedSum(footprint, channel, [](u32 x) { return static_cast<s32>(x); });
  return normalise(dropFraction(bits == 8 ? sum * 0x101 : sum), kUnormScale);
}

u32 filterSnorm(const Footprint& footprint, u32 channel, u32 bits) {
  const s32 sum = weightedSum(footprint, channel, [=](u32 x) { return signExtend(x, bits); });
  // For 8 bits, the first terms of the series for 32767 / (127 * 256).
  return normalise(bits == 8 ? sum + (((sum >> 4) + (sum >> 12) + 4) >> 3) : dropFraction(sum),
                   kSnormScale);
}

struct Term {
  u32 value = 0;
  u32 scale = 0;  ///< A float with the exponent that the unit gives the value.
};

/// A sum of weighted floats, which are added as fixed-point numbers. A quad keeps
/// `kKeptBits` bits, from the leading one of its largest texel.
template <semantics::FloatFormat kFormat, s32 kKeptBits>
class FloatSum {
 public:
  void add(std::array<Term, 4> terms, const Quad& quad) {
    u32 largest = 0;
    for (u32 i = 0; i < 4; ++i) {
      Term& term = terms[i];
      const bool counts = (quad.touched >> i & 1) != 0 && admit(term.value);
      if (!counts || quad.weights[i] == 0) term = {};
      largest = std::max(largest, static_cast<u32>(kFormat.magnitude(term.scale)));
    }
    if (largest == 0) return;
    const s32 exponent = semantics::unpack(kFormat, largest).exponent;
    s64 sum = 0;
    for (u32 i = 0; i < 4; ++i) {
      const semantics::Unpacked x = semantics::unpack(kFormat, terms[i].value);
      const u64 kept = x.significand << kKeptBits >> (kFormat.fractionBits + 1);
      const auto aligned = static_cast<s64>(kept >> std::min(exponent - x.exponent, 63));
      sum += (x.negative ? -aligned : aligned) * quad.weights[i];
    }
    accumulate(sum, exponent);
  }

  u32 result() const {
    if (positiveInfinity_ && negativeInfinity_) return static_cast<u32>(kFormat.canonicalNan());
    if (positiveInfinity_ || negativeInfinity_)
      return static_cast<u32>(kFormat.sign(negativeInfinity_) | kFormat.infinity());
    const semantics::Unpacked sum{total_ == 0 ? allNegative_ : total_ < 0,
                                  exponent_ - kGuardBits - kDigitSlack - s32{kFractionBits},
                                  static_cast<u64>(total_ < 0 ? -total_ : total_)};
    return static_cast<u32>(semantics::pack(kFormat, sum, {ir::Round::NearestAway, kFlushes}));
  }

 private:
  static constexpr bool kFlushes = kFormat.width() == 32;
  static constexpr s32 kGuardBits = kKeptBits - s32{kFormat.fractionBits + 1};

  /// Notes what is special about a value, and returns whether it adds to the finite sum.
  bool admit(u32 x) {
    const bool negative = kFormat.isNegative(x);
    allNegative_ &= negative;
    if (kFormat.isFinite(x)) return !kFormat.isZero(kFlushes ? kFormat.flushed(x) : x);
    positiveInfinity_ |= !negative || kFormat.isNan(x);
    negativeInfinity_ |= negative || kFormat.isNan(x);
    return false;
  }

  void accumulate(s64 sum, s32 exponent) {
    const auto shifted = [](s64 x, s32 by) { return x >> std::min(by, 63); };
    const s32 leading = exponent + s32{kFormat.fractionBits};
    const s32 common = std::max(exponent_, exponent + (-leading & kDigitSlack));
    total_ = shifted(total_, common - exponent_) + shifted(sum << kDigitSlack, common - exponent);
    exponent_ = common;
  }

  s64 total_ = 0;
  s32 exponent_ = -1000;
  bool allNegative_ = true;
  bool positiveInfinity_ = false;  ///< A NaN sets both.
  bool negativeInfinity_ = false;
};

template <semantics::FloatFormat kFormat, s32 kKeptBits, class Value>
u32 filterFloats(const Footprint& footprint, u32 channel, Value value) {
  FloatSum<kFormat, kKeptBits> sum;
  for (const Quad& quad : footprint) {
    std::array<Term, 4> terms{};
    for (u32 i = 0; i < 4; ++i) terms[i] = value(quad.texels[i][channel]);
    sum.add(terms, quad);
  }
  return sum.result();
}

u32 filterChannel(Format format, const Footprint& footprint, u32 channel) {
  const auto asStored = [](u32 x) { return Term{x, x}; };
  // Each run of eight codes shares an exponent.
  const auto asSrgb = [](u32 code) { return Term{srgbToHalf(code), srgbToHalf(code | 7)}; };
  switch (format.encodingOf(channel)) {
    case Encoding::Unorm: return filterUnorm(footprint, channel, format.bits);
    case Encoding::Snorm: return filterSnorm(footprint, channel, format.bits);
    case Encoding::Srgb:
      return widenHalf(filterFloats<kF16, kKeptOfSrgb>(footprint, channel, asSrgb));
    default:
      return format.bits == 32
                 ? filterFloats<kF32, kKeptOfFloats>(footprint, channel, asStored)
                 : widenHalf(filterFloats<kF16, kKeptOfHalves>(footprint, channel, asStored));
  }
}

}  // namespace

[[gnu::flatten]] Texel filter(Format format, const Footprint& footprint) {
  Texel result{};
  for (u32 i = 0; i < format.channels; ++i) result[i] = filterChannel(format, footprint, i);
  return result;
}

}  // namespace margay::texture
