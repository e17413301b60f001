// How the tensor cores add a row of products of floats to an accumulator; the rule is in
// docs/tensor-cores.md. It works on eight columns at once, in inline loops that vectorise.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "emulator/ir/mma.h"
#include "emulator/semantics/float_format.h"

namespace margay::semantics {

template <class T>
using Columns = std::array<T, ir::kMmaTile>;

/// Floats as a multiplier sees them: significand × 2^exponent, with subnormals not normalised.
template <size_t N>
struct Scaled {
  // Exponents so far from the real ones that a sum of two still shows what went into it.
  static constexpr s32 kZero = -(1 << 10), kInfinite = 1 << 12, kNan = 1 << 14;

  std::array<float, N> significands;
  std::array<s32, N> exponents;

  Scaled() = default;
  Scaled(FloatFormat format, const u32* values) {
    const u32 top = (1U << format.exponentBits) - 1, hidden = 1U << format.fractionBits;
    const float unit = 1.0F / static_cast<float>(hidden);
    for (size_t i = 0; i < N; ++i) {
      const u32 field = values[i] >> format.fractionBits & top, fraction = values[i] & (hidden - 1);
      const auto magnitude = static_cast<s32>(fraction | (field != 0 ? hidden : 0));
      const s32 sign = -static_cast<s32>(values[i] >> (format.width() - 1) & 1);
      const s32 finite = magnitude == 0 ? kZero : std::max<s32>(field, 1) - format.bias();
      significands[i] = static_cast<float>((magnitude ^ sign) - sign) * unit;
      const bool special = field == top && (format.hasInfinity || fraction == hidden - 1);
      exponents[i] = !special ? finite : fraction == 0 ? kInfinite : kNan;
    }
  }

  /// Multiplies an element by an E8M0, which is a biased exponent alone.
  void scale(size_t i, u32 byte) {
    const bool ordinary = exponents[i] != kZero && exponents[i] < kInfinite;
    exponents[i] =
        byte == 0xff ? kNan : exponents[i] + (ordinary ? static_cast<s32>(byte) - kF32.bias() : 0);
  }

  /// An infinity or a NaN as itself; for anything else, a small number with its sign, or zero.
  float token(size_t i) const {
    if (exponents[i] == kNan) return std::numeric_limits<float>::quiet_NaN();
    return significands[i] * (exponents[i] == kInfinite ? HUGE_VALF : 1.0F);
  }
};

/// The most products of 16-bit floats that are summed in one step.
inline constexpr u32 kMaxProducts = 16;

using ScaledRow = Scaled<ir::kMmaTile>;

/// One row of A, and for each of its elements the row of B that it multiplies.
template <u32 kMost = kMaxProducts>
struct Products {
  u32 count = 0;  ///< Even.
  Scaled<kMost> a;
  std::array<const ScaledRow*, kMost> b;
};

namespace tensor_core {

/// The bits that a term keeps below the unit of the largest exponent.
inline constexpr s32 kFractionBits = 25;
/// Those that a term keeps where sums are narrow, and that an F32 result then keeps too.
inline constexpr s32 kNarrowFractionBits = 13;
inline constexpr u32 kNarrowF32Mask = ~u32{0} << (kF32.fractionBits - kNarrowFractionBits);
/// Terms are never aligned to an exponent below these.
inline constexpr s32 kLeastExponentF32 = -133, kLeastExponentF16 = -21;
/// Only a term with an infinity or a NaN in it has an exponent above this.
inline constexpr s32 kGreatestExponent = 1 << 10;

/// significand × 2^distance in whole units, cut toward zero. `distance` is not positive.
template <s32 kBits>
s32 align(float significand, s32 distance) {
  const s32 field = std::max(distance, -64) + kBits + kF32.bias();
  return static_cast<s32>(significand * std::bit_cast<float>(field << kF32.fractionBits));
}

/// Rounds toward zero, except that what is past the largest exponent becomes infinite.
inline u32 cutToF32(double sum) {
  const auto nearest = static_cast<float>(sum);
  const bool tooFar = (std::fabs(double{nearest}) > std::fabs(sum)) & (std::fabs(sum) < 0x1p128);
  return std::bit_cast<u32>(nearest) - u32{tooFar};
}

template <u32 kMost>
[[gnu::cold]] u32 nonFinite(FloatFormat format, const Products<kMost>& products,
                            const ScaledRow& addends, u32 column) {
  float sum = addends.token(column);
  for (u32 k = 0; k < products.count; ++k)
    sum += products.a.token(k) * products.b[k]->token(column);
  return static_cast<u32>(fromFloat(format, sum));
}

}  // namespace tensor_core

/// Adds the products to `sums`, whose type is F16 or F32. Each term keeps `kBits` fraction bits.
template <s32 kBits = tensor_core::kFractionBits, u32 kMost>
void accumulate(ir::Type type, const Products<kMost>& products, Columns<u32>& sums) {
  using namespace tensor_core;
  constexpr u32 kWidth = ir::kMmaTile;
  const bool half = type == ir::Type::F16;
  const FloatFormat format = half ? kF16 : kF32;
  const ScaledRow addends(format, sums.data());

  Columns<s32> top, even, odd{};
  for (u32 n = 0; n < kWidth; ++n)
    top[n] = std::max(addends.exponents[n], half ? kLeastExponentF16 : kLeastExponentF32);
  for (u32 k = 0; k < products.count; ++k) {
    for (u32 n = 0; n < kWidth; ++n)
      top[n] = std::max(top[n], products.a.exponents[k] + products.b[k]->exponents[n]);
  }

  // All the terms together can pass 31 bits; half of them cannot.
  const auto addTerm = [&](Columns<s32>& total, u32 k) {
    const ScaledRow& b = *products.b[k];
    for (u32 n = 0; n < kWidth; ++n) {
      total[n] += align<kBits>(products.a.significands[k] * b.significands[n],
                               products.a.exponents[k] + b.exponents[n] - top[n]);
    }
  };
  for (u32 n = 0; n < kWidth; ++n)
    even[n] = align<kBits>(addends.significands[n], addends.exponents[n] - top[n]);
  for (u32 k = 0; k < products.count; k += 2) {
    addTerm(even, k);
    addTerm(odd, k + 1);
  }

  Columns<double> exact;
  for (u32 n = 0; n < kWidth; ++n) {
    const s64 field = std::min(top[n], kGreatestExponent) - kBits + kF64.bias();
    const auto unit = std::bit_cast<double>(field << kF64.fractionBits);
    exact[n] = (static_cast<double>(even[n]) + static_cast<double>(odd[n])) * unit;
  }
  if (half) {
    for (u32 n = 0; n < kWidth; ++n) sums[n] = static_cast<u32>(fromDouble(kF16, exact[n]));
  } else {
    constexpr u32 kKept = kBits == kNarrowFractionBits ? kNarrowF32Mask : ~u32{0};
    for (u32 n = 0; n < kWidth; ++n) sums[n] = cutToF32(exact[n]) & kKept;
  }
  const auto magnitude = static_cast<u32>(format.signBit() - 1);
  for (u32 n = 0; n < kWidth; ++n) sums[n] = (sums[n] & magnitude) != 0 ? sums[n] : 0;
  for (u32 n = 0; n < kWidth; ++n) {
    if (top[n] > kGreatestExponent) sums[n] = nonFinite(format, products, addends, n);
  }
}

/// The sums of sixteen products of E2M1s, each times its two scales.
using GroupSums = std::array<ScaledRow, 4>;

/// Adds those to sums of F32.
inline void accumulateGroups(const GroupSums& groups, Columns<u32>& sums) {
  using namespace tensor_core;
  constexpr s32 kBits = 35;
  const auto power = [](s32 exponent) {
    return std::bit_cast<double>(s64{std::clamp(exponent, -1000, 1000) + kF64.bias()}
                                 << kF64.fractionBits);
  };
  const ScaledRow addends(kF32, sums.data());
  Columns<s32> top;
  Columns<double> total{};
  for (u32 n = 0; n < ir::kMmaTile; ++n) {
    top[n] = std::max(addends.exponents[n], kLeastExponentF32);
    for (const ScaledRow& group : groups) top[n] = std::max(top[n], group.exponents[n]);
  }
  const auto add = [&](const ScaledRow& terms) {
    for (u32 n = 0; n < ir::kMmaTile; ++n)
      total[n] += std::trunc(terms.significands[n] * power(terms.exponents[n] - top[n] + kBits));
  };
  add(addends);
  for (const ScaledRow& group : groups) add(group);
  for (u32 n = 0; n < ir::kMmaTile; ++n) {
    const u32 sum = cutToF32(total[n] * power(top[n] - kBits));
    const u32 special = top[n] == ScaledRow::kInfinite ? sums[n] : u32{kF32.canonicalNan()};
    sums[n] = top[n] > kGreatestExponent ? special : sum << 1 != 0 ? sum : 0;
  }
}

}  // namespace margay::semantics
