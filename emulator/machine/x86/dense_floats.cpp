// Products of F16, BF16, TF32 and 8-bit floats that are summed in one step, by the rule of
// semantics/tensor_core.h. Within a safe range a product is exact as a float, one multiplication
// aligns it, and its conversion to an integer truncates it.
//
// The exponents that decide the alignment are found on bytes, as the fields of F32s. A lane has
// those of its four sums, or of the two factors that it takes at once from each of its two rows.
#include "emulator/machine/block_scales.h"
#include "emulator/machine/x86/dense_layout.h"
#include "emulator/machine/x86/dense_products.h"
#include "emulator/semantics/tensor_core.h"

namespace margay::machine::dense {
namespace {

using ir::Factor;
using ir::kMmaTile;
using ir::kQuad;
using simd::allBytes;
using simd::Bytes;
using simd::maxOfBytes;
using simd::Shorts;
using namespace semantics::tensor_core;

constexpr s32 kBias = 127;
/// The greatest safe fields of a factor and of a sum.
constexpr u8 kLargestFactor = kBias + 39, kLargestSum = kBias + 120;
/// A product's field is found as its excess over this, with saturation. So one with a zero in it
/// has no excess, and needs no case of its own. Neither has one that is this small.
constexpr u8 kFloor = kLargestFactor - kBias;
/// The least field of a factor whose square is above the floor.
constexpr u8 kSmallestFactor = (kFloor + kBias) / 2 + 1;
constexpr u8 kLeastScale = kBias - 64;

MARGAY_SIMD Floats withField(Ints fields) { return Floats(simd::shiftUp(fields, 23)); }

/// The fields of the BF16s in each lane of `upper` in the even bytes, and of `lower` in the odd.
MARGAY_SIMD Ints fieldsOfPairs(Ints upper, Ints lower) {
  constexpr s32 kEven = 0x00ff'00ff;
  return (simd::shiftDown(upper, 7) & kEven) | (wrappingSum(lower, lower) & ~kEven);
}

/// Likewise of two floats each.
MARGAY_SIMD Ints fieldsOf(const Floats* upper, const Floats* lower) {
  return fieldsOfPairs(simd::joinHalves(simd::shiftDown(Ints(upper[0]), 16), Ints(upper[1])),
                       simd::joinHalves(simd::shiftDown(Ints(lower[0]), 16), Ints(lower[1])));
}

/// The power of two whose field is where fieldsOf puts that of the `index`th of its four floats.
MARGAY_SIMD Floats powerOf(Ints fields, u32 index) {
  const u32 low = index / 2 * 8 + index % 2 * 16;
  return Floats((low < 23 ? simd::shiftUp(fields, 23 - low) : fields >> (low - 23)) & 0x7f80'0000);
}

/// A subnormal that has been widened keeps the least exponent of its own format.
MARGAY_SIMD Ints raisedTo(Ints fields, Ints least) {
  return Ints(Bytes(fields) != 0 ? Bytes(maxOfBytes(fields, least)) : Bytes{});
}

/// Negative where a float is not zero, but has a field below the given one.
MARGAY_SIMD Ints isBelow(Floats values, s32 field) {
  const Ints magnitudes = Ints(values) & INT32_MAX;
  return (magnitudes - (field << 23)) & -magnitudes;
}

/// The even bytes of each word, or the odd ones, as F16s. An E4M3 keeps its fields, which makes it
/// kE4M3Shift binades too small.
constexpr s32 kE4M3Shift = 8;
MARGAY_SIMD Ints bytesToHalves(Factor type, Ints words, u32 odd) {
  const auto high = Shorts((odd != 0 ? words : simd::shiftUp(words, 8)) & ~0x00ff'00ff);
  if (type == Factor::E5M2) return Ints(high);
  const Shorts magnitudes = high & 0x7f00;
  return Ints(magnitudes == 0x7f00 ? high : (high ^ magnitudes) | magnitudes >> 1);
}

/// With E4M3 as `kType`, A and B may each be of either 8-bit type.
template <Factor kType, u32 kDepth, bool kHalfSums, s32 kKeptBits = kFractionBits>
class FloatProduct {
 public:
  [[gnu::flatten]] MARGAY_SIMD static void run(const WarpOp& op) {
    if (op.mask() != kAllLanes || !FloatProduct(op).multiply()) multiplyAnything(op);
  }

 private:
  static constexpr bool kWords = kType == Factor::TF32, kBytes = kType == Factor::E4M3;
  /// The registers of B, and of eight rows of A.
  static constexpr u32 kRegisters = kDepth * ir::bitsOf(kType) / 32 / kQuad;
  /// A tile has a depth of eight, of which each lane holds a pair.
  static constexpr u32 kTiles = (kDepth + kMmaTile - 1) / kMmaTile, kHeld = kDepth / kQuad;
  static constexpr u32 kFirstB = 1 + 2 * kRegisters, kFirstC = kFirstB + kRegisters;
  static constexpr u32 kSums = 4, kResults = kHalfSums ? 2 : kSums;
  /// Sixteen products fit 31 bits, and so do eight with C. Where no sum can pass that, each is
  /// written as soon as it is known.
  static constexpr bool kMayOverflow = kDepth > kMmaTile&& kKeptBits == kFractionBits;
  static constexpr u8 kLeastOfF16 = kBias - 14;

  /// The factors that one lane of each register holds, of B or of eight rows of A.
  struct Factors {
    Ints words[kRegisters];
    Floats values[2 * kTiles];
    Floats least[2];  ///< Of the normal bytes.
  };

  /// What a vector of lanes has of A, C and D.
  struct Slice {
    Floats a[2][2 * kTiles], sums[kSums];
    u32 lane;   ///< The first.
    Ints tops;  ///< The fields to which the sums' terms are aligned.
  };

  explicit FloatProduct(const WarpOp& op) : op_(op) {}

  ir::MmaForm form() const { return ir::MmaForm::of(op_.mods()); }

  /// Returns false, having done nothing, if the values are not of ordinary size.
  MARGAY_SIMD bool multiply() {
    if (kBytes && !readScales()) return false;
    Ints largestFactors = readB(), largestSums{}, atFloor{}, overflow{};
    Slice slices[kSlices];
#pragma GCC unroll 2
    for (u32 i = 0; i < kSlices; ++i) {
      slices[i].lane = i * kLanes;
      const Ints ofProducts = readA(i * kLanes, slices[i], largestFactors);
      slices[i].tops = maxOfBytes(ofProducts, readSums(i * kLanes, slices[i].sums));
      largestSums = maxOfBytes(largestSums, slices[i].tops);
      atFloor |= simd::excessOfBytes(allBytes(kFloor + 1), slices[i].tops);
    }
    if (!simd::isZero(simd::excessOfBytes(largestFactors, allBytes(kLargestFactor)) |
                      simd::excessOfBytes(largestSums, allBytes(kLargestSum))))
      return false;
    // Mostly, such a sum has only zeros for terms.
    if (!kHalfSums && !simd::isZero(atFloor) && hasTinyValues(slices)) return false;
    // Attention pads one query to a whole tile. Zeros change only a negative zero, or a narrow sum.
    if (kKeptBits == kFractionBits && isPadding(slices[kSlices - 1], 1)) [[unlikely]] {
#pragma GCC unroll 2
      for (Slice& slice : slices)
        overflow |= addUnlessPadding(slice, 0) | addUnlessPadding(slice, 1);
    } else {
#pragma GCC unroll 2
      for (Slice& slice : slices) overflow |= addProducts(slice, 0) | addProducts(slice, 1);
    }
    if (!kMayOverflow) return true;
    if (simd::bitsOf(overflow) != 0) return false;
#pragma GCC unroll 8
    for (u32 i = 0; i < 2 * kSlices; ++i) write(slices[i / 2], i % 2);
    return true;
  }

  /// Returns false if a scale is so small that it could make a factor vanish.
  bool readScales() {
    if (form().scales == ir::BlockScales::None) return true;
    const BlockScaleWords scales(op_, kFirstC + kResults);
    u32 least = kBias;
    for (u32 lane = 0; lane < kWarpSize; ++lane) {
      const u32 line = lane / kQuad;
      const u32 words[] = {scales.ofA[line], scales.ofA[line + kMmaTile], scales.ofB[line]};
      for (u32 i = 0; i < 3; ++i) least = std::min(least, scales_[i][lane] = words[i] & 0xff);
    }
    return least >= kLeastScale;
  }

  /// `scales` are fields, and count only if the form has block scales.
  MARGAY_SIMD void widen(Factors& factors, Factor type, Ints scales) const {
    Floats* values = factors.values;
#pragma GCC unroll 2
    for (u32 i = 0; i < kRegisters; ++i) {
      const Ints words = factors.words[i];
      if constexpr (kWords) {
        values[i] = values[1] = Floats(words & -(1 << semantics::kTF32Shift));
      } else if constexpr (kType == Factor::BF16) {
        values[2 * i] = Floats(simd::shiftUp(words, 16));
        values[2 * i + 1] = Floats(words & ~0xffff);
      } else if constexpr (kType == Factor::F16) {
        simd::unpackF16(words, &values[2 * i]);
      } else {
        for (u32 odd = 0; odd < 2; ++odd)
          simd::unpackF16(bytesToHalves(type, words, odd), &values[4 * i + 2 * odd]);
      }
    }
    if (!kBytes) return;
    const Floats scale = withField(scales) * (type == Factor::E4M3 ? float{1 << kE4M3Shift} : 1);
    for (Floats& each : factors.values) each *= scale;
    factors.least[0] = factors.least[1] = scale * withField(simd::all(kLeastOfF16));
  }

  MARGAY_SIMD static Ints fieldsOfTile(const Factors& upper, const Factors& lower, u32 tile) {
    if constexpr (kType == Factor::BF16) return fieldsOfPairs(upper.words[tile], lower.words[tile]);
    const Ints fields = fieldsOf(&upper.values[2 * tile], &lower.values[2 * tile]);
    if (kWords) return fields;
    return raisedTo(fields, kBytes ? fieldsOf(upper.least, lower.least) : allBytes(kLeastOfF16));
  }

  bool isScaled() const { return kBytes && form().scales != ir::BlockScales::None; }

  /// Returns the largest fields.
  MARGAY_SIMD Ints readB() {
    Ints words[kRegisters][kSlices], scales[kSlices], largest{};
    for (u32 i = 0; i < kRegisters; ++i)
      simd::loadDiagonals(op_.srcRow<u32>(kFirstB + i), words[i]);
    for (Ints& each : scales) each = simd::all(kBias);
    if (isScaled()) simd::loadDiagonals(scales_[2], scales);
#pragma GCC unroll 4
    for (u32 slice = 0; slice < kSlices; ++slice) {
      Factors factors;
      for (u32 i = 0; i < kRegisters; ++i) factors.words[i] = words[i][slice];
      widen(factors, form().b, scales[slice]);
      for (u32 tile = 0; tile < kTiles; ++tile) {
        const Ints fields = fieldsOfTile(factors, factors, tile);
        largest = maxOfBytes(largest, fields);
        shortfalls_[tile].set(slice, Ints(kLargestFactor - Bytes(fields)));
      }
      for (u32 i = 0; i < kHeld; ++i) b_[i].set(slice, Ints(factors.values[i]));
    }
    return largest;
  }

  /// Returns the field of each sum's largest product, or kFloor.
  MARGAY_SIMD Ints readA(u32 lane, Slice& slice, Ints& largest) const {
    Factors factors[2];
#pragma GCC unroll 2
    for (u32 half = 0; half < 2; ++half) {
      for (u32 i = 0; i < kRegisters; ++i)
        factors[half].words[i] = simd::load(op_.srcRow<u32>(1 + 2 * i + half) + lane);
      widen(factors[half], form().a,
            isScaled() ? simd::load(&scales_[half][lane]) : simd::all(kBias));
      for (u32 i = 0; i < kHeld; ++i) slice.a[half][i] = factors[half].values[i];
    }
    Ints tops[2] = {};
#pragma GCC unroll 4
    for (u32 tile = 0; tile < kTiles; ++tile) {
      const Ints fields = fieldsOfTile(factors[0], factors[1], tile);
      largest = maxOfBytes(largest, fields);
#pragma GCC unroll 8
      for (u32 i = 0; i < 2 * kQuad; ++i) {
        const Ints excess =
            simd::excessOfBytes(inStep(fields, i / 2), shortfalls_[tile].at(i / 2, i % 2));
        tops[i % 2] = tile == 0 && i < 2 ? excess : maxOfBytes(tops[i % 2], excess);
      }
    }
    const Ints even = maxOfBytes(tops[0], simd::shiftDown(tops[0], 16)),
               odd = maxOfBytes(tops[1], simd::shiftUp(tops[1], 16));
    return Ints(Bytes(simd::joinHalves(even, odd)) + kFloor);
  }

  /// Returns their fields.
  MARGAY_SIMD Ints readSums(u32 lane, Floats* sums) const {
#pragma GCC unroll 4
    for (u32 i = 0; i < kResults; ++i) {
      const Ints words = simd::load(op_.srcRow<u32>(kFirstC + i) + lane);
      if (kHalfSums) {
        simd::unpackF16(words, &sums[2 * i]);
      } else {
        sums[i] = Floats(words);
      }
    }
    const Ints fields = fieldsOf(sums, sums + 2);
    if (!kHalfSums) return fields;
    return maxOfBytes(raisedTo(fields, allBytes(kLeastOfF16)), allBytes(kBias + kLeastExponentF16));
  }

  /// Whether a term that is not zero may have been taken for one.
  MARGAY_SIMD bool hasTinyValues(const Slice* slices) const {
    Ints tiny{};
#pragma GCC unroll 4
    for (u32 i = 0; i < kSlices; ++i) {
      for (const Floats& sums : slices[i].sums) tiny |= isBelow(sums, kFloor + 1);
      for (u32 k = 0; kType != Factor::F16 && k < kHeld; ++k) {
        tiny |= isBelow(slices[i].a[0][k], kSmallestFactor) |
                isBelow(slices[i].a[1][k], kSmallestFactor) |
                isBelow(Floats(b_[k].get(i)), kSmallestFactor);
      }
    }
    return simd::bitsOf(tiny) != 0;
  }

  /// Adds to the totals of the even and odd columns the terms of the factors that a quad holds in
  /// its `k`th place.
  MARGAY_SIMD void addTerms(Floats factors, u32 k, const Floats* scales, Ints* totals) const {
#pragma GCC unroll 8
    for (u32 i = 0; i < 2 * kQuad; ++i) {
      const u32 step = i / 2, odd = i % 2;
      const auto a = Floats(inStep(Ints(factors), step));
      totals[odd] += simd::truncated(a * Floats(b_[k].at(step, odd)) * scales[odd]);
      // Otherwise the compiler computes every term before it adds any, and spills them.
      asm("" : "+v"(totals[odd]));
    }
  }

  /// To the upper rows of a slice, or the lower. The result is negative where a sum has passed 31
  /// bits, for which every term must be near its limit.
  MARGAY_SIMD Ints addProducts(Slice& slice, u32 half) const {
    constexpr u32 kAtOnce = kMayOverflow ? semantics::kMaxProducts / kQuad : kHeld;
    Floats* results = &slice.sums[2 * half];
    const auto inverses = Ints(u8{(2 * kBias + kKeptBits) % 256} - Bytes(slice.tops));
    Floats scales[2];
    Ints sums[2], overflow{};
#pragma GCC unroll 2
    for (u32 i = 0; i < 2; ++i) {
      scales[i] = powerOf(inverses, 2 * half + i);
      sums[i] = simd::truncated(results[i] * scales[i]);
    }
#pragma GCC unroll 2
    for (u32 first = 0; first < kHeld; first += kAtOnce) {
      Ints totals[2] = {};
#pragma GCC unroll 8
      for (u32 k = first; k < first + kAtOnce; ++k)
        addTerms(slice.a[half][k], k, scales, kMayOverflow ? totals : sums);
      for (u32 i = 0; kMayOverflow && i < 2; ++i) {
        const Ints sum = wrappingSum(sums[i], totals[i]);
        overflow |= overflowOf(sums[i], totals[i], sum);
        sums[i] = sum;
      }
    }
#pragma GCC unroll 2
    for (u32 i = 0; i < 2; ++i) {
      auto cut = Ints(simd::cutToFloats(sums[i]));
      // What is cut leaves the last bit set, so that the float can be rounded again.
      if (kHalfSums) cut |= (simd::truncated(Floats(cut)) != sums[i]) & 1;
      results[i] = Floats(cut) * Floats((2 * kBias << 23) - Ints(scales[i]));
    }
    if (!kMayOverflow) write(slice, half);
    return overflow;
  }

  MARGAY_SIMD static bool isPadding(const Slice& slice, u32 half) {
    Ints bits{};
    for (u32 k = 0; k < kHeld; ++k) bits |= Ints(slice.a[half][k]);
    return simd::isZero(bits);
  }

  MARGAY_SIMD Ints addUnlessPadding(Slice& slice, u32 half) const {
    if (!isPadding(slice, half)) return addProducts(slice, half);
    for (u32 i = 0; i < 2; ++i) slice.sums[2 * half + i] += 0.0F;
    if (!kMayOverflow) write(slice, half);
    return Ints{};
  }

  MARGAY_SIMD void write(const Slice& slice, u32 half) const {
    for (u32 i = half * kResults / 2; i < (half + 1) * kResults / 2; ++i)
      simd::store(op_.dstRow<u32>(i) + slice.lane, resultOf(slice, i));
  }

  MARGAY_SIMD static Ints resultOf(const Slice& slice, u32 index) {
    if constexpr (kHalfSums) {
      const auto halves = Shorts(simd::packF16(slice.sums[2 * index], slice.sums[2 * index + 1]));
      return Ints(halves != s16{INT16_MIN} ? halves : Shorts{});
    }
    const auto sums = simd::Words(slice.sums[index]);
    return Ints(kKeptBits == kNarrowFractionBits ? sums & kNarrowF32Mask : sums);
  }

  const WarpOp& op_;
  Diagonals b_[kHeld];
  Diagonals shortfalls_[kTiles];  ///< Of B's fields from kLargestFactor.
  u32 scales_[3][kWarpSize];      ///< Of A's upper rows, its lower ones and B, for each lane.
};

template <Factor kType, bool kHalfSums = false>
Handler ofDepth(u32 depth) {
  constexpr u32 kDeepest = kType == Factor::TF32 ? 8 : 16;
  return depth == kDeepest ? FloatProduct<kType, kDeepest, kHalfSums>::run
                           : FloatProduct<kType, kDeepest / 2, kHalfSums>::run;
}

template <s32 kKeptBits>
Handler ofBytes(ir::Type sums) {
  return sums == ir::Type::F16 ? FloatProduct<Factor::E4M3, 32, true, kKeptBits>::run
                               : FloatProduct<Factor::E4M3, 32, false, kKeptBits>::run;
}

}  // namespace

Handler floatProduct(simd::Width /*width*/, const ir::Mods& mods) {
  const auto form = ir::MmaForm::of(mods);
  if (mods.type != mods.from) return nullptr;
  if (ir::bitsOf(form.a) == 8) {
    if (form.byteSums == ir::ByteSums::Narrow) return ofBytes<kNarrowFractionBits>(mods.type);
    const bool fits =
        form.byteSums == ir::ByteSums::Wide && form.depth == 32 && form.b <= Factor::E5M2;
    return fits ? ofBytes<kFractionBits>(mods.type) : nullptr;
  }
  if (form.a == Factor::TF32) return ofDepth<Factor::TF32>(form.depth);
  if (form.a == Factor::BF16) return ofDepth<Factor::BF16>(form.depth);
  return mods.type == ir::Type::F16 ? ofDepth<Factor::F16, true>(form.depth)
                                    : ofDepth<Factor::F16>(form.depth);
}

}  // namespace margay::machine::dense
