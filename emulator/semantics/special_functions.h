// The special function unit, bit for bit. docs/numerics.md describes its datapath.
//
// Each function turns an ordinary operand into a position in a table, and the interpolator's sum
// into its result. An operand is *exceptional* if `keyOf` gives at least `kLimit` for it. Its
// result comes from `exceptional`, which runs only for a vector that has such a lane.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "emulator/ir/approximation.h"
#include "emulator/semantics/interpolator.h"

namespace margay::semantics::special {

inline constexpr u32 kSign = 0x8000'0000, kInfinity = 0x7f80'0000, kNan = 0x7fff'ffff,
                     kOne = 0x3f80'0000, kLeastNormal = 0x80'0000, kFraction = kLeastNormal - 1;

/// A root's table is fitted from 1 to 4. With its halves exchanged, an operand's own low bits are
/// its position.
template <const auto& kTable>
inline constexpr auto kByParity = [] {
  auto table = kTable;
  std::rotate(table.rows.begin(), table.rows.begin() + table.rows.size() / 2, table.rows.end());
  return table;
}();

template <class Host>
class Unit {
  using Ints = typename Host::Ints;
  using Words = typename Host::Words;
  using Floats = typename Host::Floats;
  using Sum = typename Interpolator<Host>::Sum;

  template <const auto& kTable>
  static Sum sumAt(Words position) {
    return Interpolator<Host>::template at<kTable>(position);
  }

  static Words all(u32 x) { return Host::all(x); }
  static Words select(auto holds, Words a, Words b) { return Host::select(holds, a, b); }
  static Words magnitudeOf(Words x) { return x & ~kSign; }
  static Words signsOf(Words x) { return Words(Ints(x) >> 31); }
  static Floats floatOf(Words x) { return Host::toFloats(Ints(x)); }
  static Words raised(Ints x) { return Words(Host::max(x, Ints(all(0)))); }
  static Words clamped(Ints x, u32 most) { return Host::min(raised(x), all(most)); }

  /// The bits of the next float below `(upper * 2^24 + lower) * unit`. Each part has up to 24 bits.
  static Words truncated(Words upper, Words lower, float unit) {
    const Floats start = floatOf(upper);
    const Ints width = (Ints(start) >> 23) - 126;
    const Words kept = lower & (all(0xff'ffff) << raised(width));
    return Words(start * (unit * 0x1p24F) + floatOf(kept) * unit);
  }
  static Words truncated(Sum sum) {
    return truncated(sum.high >> 14, (sum.high & 0x3fff) << 10 | (sum.low & 1023), 0x1p-41F);
  }

  /// An F32, or with 20 bits of fraction the upper word of an F64.
  template <u32 kBits>
  struct Format {
    static constexpr u32 kLeast = 1 << kBits, kInfinite = ~kSign >> kBits << kBits,
                         kUnit = kInfinite / 2 >> kBits << kBits;

    /// The significand of a sum from 1/2 to 1, and of one from 1 to 2. Adding kHalf or kWhole makes
    /// that a float.
    static Words ofSmall(Sum sum) { return sum.high >> (30 - kBits); }
    static Words ofLarge(Sum sum) { return sum.high >> (31 - kBits); }
    static constexpr u32 kHalf = kUnit - 2 * kLeast, kWhole = kUnit - kLeast;
  };

  template <u32 kBits>
  struct Reciprocal : Format<kBits> {
    using F = Format<kBits>;
    static constexpr u32 kLimit = 2 * (2 * F::kUnit - 2 * F::kLeast) + 1;

    static Words keyOf(Words x) { return (x - F::kLeast) << 1; }
    static Words ordinary(Words x) {
      const Words scale = F::kHalf + F::kUnit - (x & (kSign | F::kInfinite));
      return F::ofSmall(sumAt<kReciprocalTable>(x << (24 - kBits))) + scale;
    }
    static Words exceptional(Words x) {
      const Words result = select(magnitudeOf(x) < F::kLeast, all(F::kInfinite), all(0));
      return select(magnitudeOf(x) > F::kInfinite, all(kNan), result | (x & kSign));
    }
  };

  /// A root or a logarithm.
  template <u32 kBits>
  struct OfPositive : Format<kBits> {
    using F = Format<kBits>;
    static constexpr u32 kLimit = F::kInfinite - F::kLeast;

    static Words keyOf(Words x) { return x - F::kLeast; }
    /// A subnormal operand is a zero.
    static Words atEnds(Words x, Words ofZero, u32 ofInfinity) {
      return select(magnitudeOf(x) < F::kLeast, ofZero,
                    select(x == F::kInfinite, all(ofInfinity), all(kNan)));
    }
    template <const auto& kTable>
    static Sum rootSum(Words x) {
      return sumAt<kByParity<kTable>>(x << (23 - kBits));
    }
  };

  template <u32 kBits>
  struct Rsqrt : OfPositive<kBits> {
    using F = OfPositive<kBits>;

    static Words ordinary(Words x) {
      const Sum sum = F::template rootSum<kRsqrtTable>(x);
      // Its exponent is minus half the operand's, rounded up.
      const Words scale = (2 * F::kHalf + F::kUnit + 2 * F::kLeast - 1 - x) >> 1 & F::kInfinite;
      // The table is just short of 1 at a power of four.
      return F::ofSmall(sum) + select((x & (2 * F::kLeast - 1)) == F::kLeast, scale + 1, scale);
    }
    static Words exceptional(Words x) { return F::atEnds(x, (x & kSign) | F::kInfinite, 0); }
  };

  struct Sqrt : OfPositive<23> {
    using F = OfPositive<23>;

    static Words ordinary(Words x) {
      const Sum sum = F::template rootSum<kSqrtTable>(x);
      return F::ofLarge(sum) + ((x + (2 * F::kWhole - F::kUnit)) >> 1 & F::kInfinite);
    }
    static Words exceptional(Words x) { return F::atEnds(x, x & kSign, kInfinity); }
  };

  /// ptxas multiplies a subnormal operand by 2^24, and then its root by 2^`kExponent`.
  template <class Root, s32 kExponent>
  struct Unflushed : Root {
    static Words exceptional(Words x) {
      const auto subnormal = magnitudeOf(x) - 1 < kFraction;
      const Words flushed = Root::exceptional(x);
      if (!Host::any(subnormal)) return flushed;
      const auto scaled = Words(floatOf(x & kFraction) * 0x1p-125F);
      const Words root = Root::ordinary(scaled) + static_cast<u32>(kExponent << 23);
      return select(subnormal, select(x >= kSign, all(kNan), root), flushed);
    }
  };

  struct Log2 : OfPositive<23> {
    static Words ordinary(Words x) {
      // The sum keeps 36 bits of fraction. It is negated by inverting them, which loses the last.
      const Sum sum = sumAt<kLog2Table>(x);
      const Words whole = ((x - kOne) & ~kFraction), negative = signsOf(whole);
      const Words upper = Words(Ints(whole) >> 11) + (sum.high >> 19),
                  lower = sum.high << 5 | (sum.low & 1023) >> 5;
      const Words magnitude = truncated(upper ^ negative, (lower ^ negative) & 0xff'ffff, 0x1p-36F);
      return select(x == kOne, all(0), magnitude | (whole & kSign));
    }
    static Words exceptional(Words x) {
      return OfPositive<23>::atEnds(x, all(kSign | kInfinity), kInfinity);
    }
  };

  struct Exp2 {
    static constexpr u32 kLimit = std::bit_cast<u32>(128.0F);

    /// Operands from -126 to below 128 are ordinary.
    static Words keyOf(Words x) {
      return magnitudeOf(x) + (signsOf(x) & (kLimit - 1 - std::bit_cast<u32>(126.0F)));
    }
    static Words ordinary(Words x) {
      // With 23 bits of fraction. Unless that is zero, a number is negated by inverting its bits.
      const auto exact = Words(Host::toInts(Floats(x + (23 << 23))));
      const Words fixed = select((exact & (kSign | kFraction)) > kSign, exact - 1, exact);
      const Words scale = (fixed & ~kFraction) + Format<23>::kWhole;
      return Format<23>::ofLarge(sumAt<kExp2Table>(fixed)) + scale;
    }
    static Words exceptional(Words x) {
      return select(magnitudeOf(x) > kInfinity, all(kNan), kInfinity & ~signsOf(x));
    }
  };

  /// The table is of the first quadrant. A cosine is a sine that is one quadrant ahead.
  template <u32 kQuadrants>
  struct Sine {
    static constexpr u32 kLimit = kInfinity;

    static Words keyOf(Words x) { return magnitudeOf(x); }
    static Words ordinary(Words x) {
      const Words significand = (x & kFraction) | kLeastNormal;
      const Ints left = Ints(magnitudeOf(x) >> 23) - 125;
      // In quadrants, with 23 bits of fraction.
      const Words angle =
          (significand << clamped(left, 31) >> clamped(-left, 31)) + kQuadrants * kLeastNormal;
      const Words sign = (kQuadrants == 0 ? angle << 7 ^ x : angle << 7) & kSign;
      return truncated(sumAt<kSineTable>(angle ^ signsOf(angle << 8))) | sign;
    }
    static Words exceptional(Words /*x*/) { return all(kNan); }
  };

  /// Below 2^-8 it is its operand, and from 8 it is 1.
  struct Tanh {
    static constexpr u32 kFirst = std::bit_cast<u32>(0x1p-8F), kEnd = std::bit_cast<u32>(8.0F),
                         kLimit = kEnd;

    static Words keyOf(Words x) { return magnitudeOf(x); }
    static Words ordinary(Words x) {
      const auto distance = Ints(magnitudeOf(x) - kFirst);
      // These binades have 2^bits segments each.
      const auto within = [=](s32 first, u32 binades, u32 bits) {
        return clamped(distance - (first << 23), binades << 23) >> (6 - bits);
      };
      const Words position = within(0, 3, 0) + within(3, 2, 1) + within(5, 3, 2) + within(8, 1, 3) +
                             within(9, 1, 4) + within(10, 1, 3);
      return select(distance < 0, x, truncated(sumAt<kTanhTable>(position)) | (x & kSign));
    }
    static Words exceptional(Words x) {
      return select(magnitudeOf(x) > kInfinity, all(kNan), kOne | (x & kSign));
    }
  };

 public:
  /// The result in every lane, given the one that `ordinary` gave.
  template <class Function>
  [[gnu::noinline]] static Words mended(Words x, Words result) {
    return select(Function::keyOf(x) >= Function::kLimit, Function::exceptional(x), result);
  }

  /// Calls `visit` with one of the functions.
  static auto with(ir::Approximation which, auto visit) {
    using Which = ir::Approximation;
    switch (which) {
      case Which::Reciprocal: return visit(Reciprocal<23>{});
      case Which::Rsqrt: return visit(Rsqrt<23>{});
      case Which::Sqrt: return visit(Sqrt{});
      case Which::Exp2: return visit(Exp2{});
      case Which::Log2: return visit(Log2{});
      case Which::Sine: return visit(Sine<0>{});
      case Which::Cosine: return visit(Sine<1>{});
      case Which::Tanh: return visit(Tanh{});
      case Which::UnflushedRsqrt: return visit(Unflushed<Rsqrt<23>, 12>{});
      case Which::UnflushedSqrt: return visit(Unflushed<Sqrt, -12>{});
      case Which::UpperReciprocal: return visit(Reciprocal<20>{});
      case Which::UpperRsqrt: break;
    }
    return visit(Rsqrt<20>{});
  }
};

/// Replaces each of `kLanes` operands by its result.
template <class Host, u32 kLanes, class Function>
[[gnu::flatten]] void evaluateLanes(u32* lanes) {
  constexpr u32 kVectors = kLanes / Host::kLanes;
  typename Host::Words operands[kVectors], results[kVectors], greatest{};
#pragma GCC unroll 4
  for (u32 i = 0; i < kVectors; ++i) {
    std::memcpy(&operands[i], lanes + i * Host::kLanes, sizeof operands[i]);
    results[i] = Function::ordinary(operands[i]);
    greatest = Host::max(greatest, Function::keyOf(operands[i]));
  }
  if (Host::any(greatest >= Function::kLimit)) [[unlikely]] {
#pragma GCC unroll 4
    for (u32 i = 0; i < kVectors; ++i)
      results[i] = Unit<Host>::template mended<Function>(operands[i], results[i]);
  }
#pragma GCC unroll 4
  for (u32 i = 0; i < kVectors; ++i)
    std::memcpy(lanes + i * Host::kLanes, &results[i], sizeof results[i]);
}

template <class Host, u32 kLanes>
auto lanesFunction(ir::Approximation which) {
  return Unit<Host>::with(
      which, []<class Function>(Function) { return &evaluateLanes<Host, kLanes, Function>; });
}

}  // namespace margay::semantics::special
