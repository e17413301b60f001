// Products of F16, BF16, TF32 and 8-bit floats that are summed in one step, by the rule of
// semantics/tensor_core.h. Within a safe range a product is exact as a float, and one
// multiplication aligns it.
#include "emulator/machine/block_scales.h"
#include "emulator/machine/x86/dense_products.h"
#include "emulator/semantics/tensor_core.h"

namespace margay::machine::dense {
namespace {

using avx2::all;
using avx2::Floats;
using avx2::Ints;
using ir::Factor;
using ir::kMmaTile;
using ir::kQuad;
using namespace semantics::tensor_core;

using Shorts [[gnu::vector_size(32)]] = s16;

constexpr u32 kRows = 2 * kMmaTile;
/// Of the exponents of a factor, and of a sum.
constexpr s16 kSafeFactor = 40, kSafeSum = 100;
/// Stands for the exponent of a zero, and is far too low to matter.
constexpr s16 kNoExponent = -1024;

MARGAY_AVX2 Shorts max(Shorts a, Shorts b) { return a > b ? a : b; }

MARGAY_AVX2 Floats powerOfTwo(Ints exponents) { return Floats((exponents + 127) << 23); }

/// Cuts toward zero. With `kToOdd`, what is cut leaves the last bit set, so that the float can be
/// rounded again.
template <bool kToOdd>
MARGAY_AVX2 Floats cutToFloats(Ints sums) {
  const auto magnitudes = Ints(_mm256_abs_epi32(__m256i(sums)));
  // Without the first bit that does not fit, the conversion rounds down.
  auto cut = Ints(avx2::toFloats(magnitudes & ~avx2::shiftDown(magnitudes, 24)));
  if (kToOdd) cut |= (avx2::truncated(Floats(cut)) != magnitudes) & 1;
  return Floats(cut | (sums & INT32_MIN));
}

/// With E4M3 as `kType`, A and B may each be of either 8-bit type.
template <Factor kType, u32 kDepth, bool kHalfSums, s32 kKeptBits = kFractionBits>
class FloatProduct {
 public:
  [[gnu::flatten]] MARGAY_AVX2 static bool run(const WarpOp& op) {
    FloatProduct product(op);
    if (!product.isSafe()) return false;
    for (u32 row = 0; row < kRows; row += 2)
      product.addsOnlyZeros(row) ? product.addZeros(row) : product.addProducts(row);
    if (!product.isSafe()) return false;
    for (u32 row = 0; row < kRows; row += 2) product.write(row);
    return true;
  }

 private:
  static constexpr bool kWords = kType == Factor::TF32, kBytes = kType == Factor::E4M3;
  /// The elements of a row of A in one register, and so those in one word.
  static constexpr u32 kLine = kWords ? kQuad : kMmaTile, kPacked = kLine / kQuad;
  /// A register of bytes is read as two tiles of F16: its even bytes, and its odd ones.
  static constexpr u32 kTiles = kDepth / kLine, kParts = kBytes ? 2 : 1;
  static constexpr u32 kFirstB = 1 + 2 * kTiles / kParts, kFirstC = kFirstB + kTiles / kParts;
  /// An E4M3 becomes the F16 with the same fields, which is this many binades too small.
  static constexpr s16 kE4M3Shift = 8;

  MARGAY_AVX2 explicit FloatProduct(const WarpOp& op) : op_(op), form_(ir::MmaForm::of(op.mods())) {
    for (u32 tile = 0; tile < kTiles; ++tile) {
      for (u32 row = 0; row < kRows; row += 2) readA(tile, row);
      readB(tile);
    }
    if (kBytes && form_.scales != ir::BlockScales::None) scaleFactors();
    for (u32 row = 0; row < kRows; row += 2) kHalfSums ? readHalfSums(row) : readFloatSums(row);
  }

  MARGAY_AVX2 bool isSafe() const { return _mm256_movemask_epi8(__m256i(unsafe_)) == 0; }

  /// Of sixteen halves.
  template <bool kBrain>
  MARGAY_AVX2 Shorts exponentsOf(Ints words) {
    constexpr s16 kBias = kBrain ? 127 : 15, kSafe = kBrain ? kSafeFactor : 15;
    const Shorts magnitudes = Shorts(words) & 0x7fff, zeros = magnitudes == 0;
    const Shorts exponents = max(magnitudes >> (kBrain ? 7 : 10), Shorts{} + 1) - kBias;
    unsafe_ |= Ints(~zeros & (Shorts(_mm256_abs_epi16(__m256i(exponents))) > kSafe));
    return zeros ? kNoExponent : exponents;
  }

  /// A TF32 has its exponent in the top half of its word, as a BF16 would. A subnormal one may have
  /// all of its bits in the other.
  MARGAY_AVX2 Shorts factorExponents(Ints words) {
    if (!kWords) return exponentsOf<kType == Factor::BF16>(words);
    return exponentsOf<true>((words & ~0xffff) | ((words & 0xe000) << 3));
  }

  MARGAY_AVX2 static Floats widen(bool brain, __m128i halves) {
    return brain ? Floats(_mm256_slli_epi32(_mm256_cvtepu16_epi32(halves), 16))
                 : _mm256_cvtph_ps(halves);
  }
  MARGAY_AVX2 static void widen(bool brain, Ints words, Floats* both) {
    both[0] = widen(brain, _mm256_castsi256_si128(__m256i(words)));
    both[1] = widen(brain, _mm256_extracti128_si256(__m256i(words), 1));
  }
  MARGAY_AVX2 static Floats fromWords(Ints words) {
    return Floats(words & -(1 << semantics::kTF32Shift));
  }
  /// In each half of a vector, the low halves of its words and then the high ones.
  MARGAY_AVX2 static Ints sortHalves(Ints words) {
    const __m256i order = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    return Ints(_mm256_shuffle_epi8(__m256i(words), order));
  }

  MARGAY_AVX2 Ints toHalves(Factor type, Ints words, u32 tile) {
    const Ints high = (tile % kParts != 0 ? words : avx2::shiftUp(words, 8)) & ~0x00ff00ff;
    if (type == Factor::E5M2) return high;
    const Shorts magnitudes = Shorts(high) & 0x7f00;
    unsafe_ |= Ints(magnitudes == 0x7f00);
    return Ints((Shorts(high) ^ magnitudes) | magnitudes >> 1);
  }

  /// A register of A is a tile, row after row.
  /// Of two rows.
  MARGAY_AVX2 Ints wordsOfA(u32 tile, u32 row) const {
    return avx2::load(op_.srcRow<u32>(1 + tile / kParts * 2 + row / kMmaTile) +
                      row % kMmaTile * kQuad);
  }

  MARGAY_AVX2 void readA(u32 tile, u32 row) {
    Ints words = wordsOfA(tile, row);
    if (kBytes) words = toHalves(form_.a, words, tile);
    Floats values[2] = {fromWords(words)};
    if (!kWords) widen(kType == Factor::BF16, words, values);
    Shorts exponents = factorExponents(words);
    if (kBytes) {
      const s32 shift = kE4M3Shift * (s32{form_.a == Factor::E4M3} + s32{form_.b == Factor::E4M3});
      exponents += static_cast<s16>(shift);
      for (Floats& each : values) each *= powerOfTwo(all(shift));
    }
    for (u32 i = 0; i < kPacked; ++i) avx2::store(a_[tile][row + i], Ints(values[i]));
    avx2::store(aExponents_[tile][row], Ints(exponents));
  }

  MARGAY_AVX2 void readB(u32 tile) {
    Ints words[kQuad];
    readWordsOfB(op_.srcRow<u32>(kFirstB + tile / kParts), words);
    for (u32 i = 0; i < kQuad; ++i) {
      if (kBytes) words[i] = toHalves(form_.b, words[i], tile);
      Floats* rows = &b_[tile * kLine + i * kPacked];
      bExponents_[tile * kQuad + i] = factorExponents(words[i]);
      if (kWords) {
        rows[0] = fromWords(words[i]);
      } else if (kType == Factor::BF16) {
        rows[0] = Floats(avx2::shiftUp(words[i], 16));
        rows[1] = Floats(words[i] & ~0xffff);
      } else {
        widen(false, Ints(_mm256_permute4x64_epi64(__m256i(sortHalves(words[i])), 0xd8)), rows);
      }
    }
  }

  /// Gives the exponents of eight scales, which must keep their factors safe.
  MARGAY_AVX2 Ints scaleExponents(const u32* words) {
    constexpr s32 kSafeScale = kSafeFactor - 16;
    const Ints exponents = (avx2::load(words) & 0xff) - 127;
    unsafe_ |= Ints(_mm256_abs_epi32(__m256i(exponents))) > kSafeScale;
    return exponents;
  }

  MARGAY_AVX2 static Shorts inBothHalves(Ints exponents) {
    return Shorts(avx2::shiftUp(exponents, 16) | (exponents & 0xffff));
  }

  MARGAY_AVX2 void scaleFactors() {
    const BlockScaleWords scales(op_, kFirstC + kRows / 4);
    const Ints ofB = Ints(_mm256_permutevar8x32_epi32(__m256i(scaleExponents(scales.ofB.data())),
                                                      __m256i(Ints{0, 2, 4, 6, 1, 3, 5, 7})));
    for (Floats& row : b_) row *= powerOfTwo(ofB);
    for (Shorts& exponents : bExponents_) exponents += inBothHalves(ofB);
    for (u32 first = 0; first < kRows; first += kMmaTile) {
      const Ints ofA = scaleExponents(&scales.ofA[first]);
      for (u32 row = 0; row < kMmaTile; row += 2) {
        const Shorts both =
            inBothHalves(Ints{0, 0, 0, 0, 1, 1, 1, 1} != 0 ? all(ofA[row + 1]) : all(ofA[row]));
        for (u32 tile = 0; tile < kTiles; ++tile) {
          s32* exponents = aExponents_[tile][first + row];
          avx2::store(exponents, Ints(Shorts(avx2::load(exponents)) + both));
          for (u32 i = row; i < row + 2; ++i) {
            float* values = a_[tile][first + i];
            avx2::store(values, Ints(Floats(avx2::load(values)) * powerOfTwo(all(ofA[i]))));
          }
        }
      }
    }
  }

  MARGAY_AVX2 void readHalfSums(u32 row) {
    const Ints halves =
        sortHalves(avx2::load(op_.srcRow<u32>(kFirstC + row / kMmaTile) + row % kMmaTile * kQuad));
    const auto exponents =
        __m256i(max(exponentsOf<false>(halves), Shorts{} + s16{kLeastExponentF16}));
    widen(false, halves, &sums_[row]);
    sumExponents_[row] = Ints(_mm256_cvtepi16_epi32(_mm256_castsi256_si128(exponents)));
    sumExponents_[row + 1] = Ints(_mm256_cvtepi16_epi32(_mm256_extracti128_si256(exponents, 1)));
  }

  MARGAY_AVX2 void readFloatSums(u32 row) {
    Ints rows[2];
    readSums(op_, kFirstC, row, rows);
    for (u32 i = 0; i < 2; ++i) {
      const Ints magnitudes = rows[i] & INT32_MAX, exponents = (magnitudes >> 23) - 127;
      unsafe_ |= (magnitudes > 0) & (Ints(_mm256_abs_epi32(__m256i(exponents))) > kSafeSum);
      sums_[row + i] = Floats(rows[i]);
      sumExponents_[row + i] = avx2::max(exponents, all(-kSafeSum));
    }
  }

  /// The exponent of the last bit that the terms of a row keep.
  MARGAY_AVX2 Ints unitOf(u32 row) const {
    Shorts tops = Shorts(all(aExponents_[0][row][0])) + bExponents_[0];
#pragma GCC unroll 16
    for (u32 i = 1; i < kTiles * kQuad; ++i)
      tops = max(tops, Shorts(all(aExponents_[i / kQuad][row][i % kQuad])) + bExponents_[i]);
    if (!kWords) tops = max(tops, Shorts(avx2::shiftUp(Ints(tops), 16)));
    return avx2::max(Ints(tops) >> 16, sumExponents_[row]) - kKeptBits;
  }

  /// To two rows, as where attention pads one query to a whole tile. Narrow sums would still be
  /// cut.
  MARGAY_AVX2 bool addsOnlyZeros(u32 first) const {
    if (kKeptBits != kFractionBits) return false;
    Ints words{};
    for (u32 tile = 0; tile < kTiles; tile += kParts) words |= wordsOfA(tile, first);
    return _mm256_testz_si256(__m256i(words), __m256i(words)) != 0;
  }

  /// That changes only a negative zero.
  MARGAY_AVX2 void addZeros(u32 first) {
    sums_[first] += 0.0F;
    sums_[first + 1] += 0.0F;
  }

  /// To two rows, which share their loads of B.
  MARGAY_AVX2 void addProducts(u32 first) {
    Ints units[2], totals[2][2];
    Floats scales[2];
#pragma GCC unroll 2
    for (u32 i = 0; i < 2; ++i) {
      units[i] = unitOf(first + i);
      scales[i] = powerOfTwo(-units[i]);
      totals[i][0] = avx2::truncated(sums_[first + i] * scales[i]);
      totals[i][1] = Ints{};
    }
#pragma GCC unroll 32
    for (u32 k = 0; k < kDepth; ++k) {
#pragma GCC unroll 2
      for (u32 i = 0; i < 2; ++i) {
        Ints& total = totals[i][k / kMmaTile % 2];
        total += avx2::truncated(a_[k / kLine][first + i][k % kLine] * b_[k] * scales[i]);
        // Otherwise the compiler computes every term before it adds any, and spills them.
        asm("" : "+x"(total));
      }
    }
#pragma GCC unroll 2
    for (u32 i = 0; i < 2; ++i) {
      // Eight terms and C fit 31 bits. All sixteen do too, unless each is near its limit.
      const auto [low, high] = totals[i];
      const auto sum = Ints(avx2::Words(low) + avx2::Words(high));
      if (kDepth > kMmaTile) unsafe_ |= (((sum ^ low) & (sum ^ high)) >> 31) | (sum == INT32_MIN);
      sums_[first + i] = cutToFloats<kHalfSums>(sum) * powerOfTwo(units[i]);
      if (kKeptBits == kNarrowFractionBits && !kHalfSums)
        sums_[first + i] = Floats(avx2::Words(sums_[first + i]) & kNarrowF32Mask);
    }
  }

  MARGAY_AVX2 void write(u32 row) const {
    if (!kHalfSums) {
      const Ints rows[] = {Ints(sums_[row]), Ints(sums_[row + 1])};
      return writeSums(op_, row, rows);
    }
    const __m256i sorted =
        _mm256_set_m128i(_mm256_cvtps_ph(sums_[row + 1], 0), _mm256_cvtps_ph(sums_[row], 0));
    const auto halves = Shorts(_mm256_unpacklo_epi16(sorted, _mm256_srli_si256(sorted, 8)));
    avx2::store(op_.dstRow<u32>(row / kMmaTile) + row % kMmaTile * kQuad,
                Ints(halves & (halves != s16{INT16_MIN})));
  }

  const WarpOp& op_;
  const ir::MmaForm form_;
  Ints unsafe_{};
  alignas(32) float a_[kTiles][kRows][kLine];
  alignas(32) s32 aExponents_[kTiles][kRows][kQuad];  ///< Where the factors are in their words.
  Floats b_[kDepth], sums_[kRows];
  Shorts bExponents_[kTiles * kQuad];
  Ints sumExponents_[kRows];
};

template <Factor kType, bool kHalfSums = false>
Product ofDepth(u32 depth) {
  constexpr u32 kDeepest = kType == Factor::TF32 ? 8 : 16;
  return depth == kDeepest ? FloatProduct<kType, kDeepest, kHalfSums>::run
                           : FloatProduct<kType, kDeepest / 2, kHalfSums>::run;
}

template <s32 kKeptBits>
Product ofBytes(ir::Type sums) {
  return sums == ir::Type::F16 ? FloatProduct<Factor::E4M3, 32, true, kKeptBits>::run
                               : FloatProduct<Factor::E4M3, 32, false, kKeptBits>::run;
}

}  // namespace

Product floatProduct(const ir::Mods& mods) {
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
