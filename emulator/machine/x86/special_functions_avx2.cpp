// The special function unit's host for AVX2.
#include "emulator/machine/x86/avx2.h"
#include "emulator/machine/x86/special_functions.h"
#include "emulator/semantics/special_functions.h"

namespace margay::machine {
namespace {

namespace special = semantics::special;

struct Avx2Host : special::CompilerVectors<avx2::Ints, avx2::Words, avx2::Floats> {
  static bool any(Ints holds) { return _mm256_movemask_ps(__m256(holds)) != 0; }

  /// Loading rows and transposing them is quicker than gathering.
  template <size_t kSize>
  static special::Coefficients<Avx2Host> read(const special::Table<kSize>& table, Words indices) {
    Words offsets = indices % u32{kSize} * u32{sizeof(special::Segment)};
    // Otherwise the compiler extracts each offset from a register, which is slower than loading it.
    asm("" : "+m"(offsets));
    const auto row = [&](u32 lane) {
      return reinterpret_cast<const __m128i*>(reinterpret_cast<const char*>(&table.rows) +
                                              offsets[lane]);
    };
    const auto pair = [&](u32 lane) { return _mm256_loadu2_m128i(row(lane + 4), row(lane)); };
    const __m256i a = pair(0), b = pair(1), c = pair(2), d = pair(3);
    const __m256i first = _mm256_unpacklo_epi32(a, b), second = _mm256_unpacklo_epi32(c, d);
    return {Ints(_mm256_unpacklo_epi64(first, second)), Ints(_mm256_unpackhi_epi64(first, second)),
            Ints(_mm256_unpacklo_epi64(_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d)))};
  }

  static Ints shortProduct(Ints a, Ints b) {
    return Ints(_mm256_madd_epi16(__m256i(a), __m256i(b)));
  }
  template <u32 kByte>
  static Words spread(Words x) {
    constexpr Words kBytes = (Words{0, 4, 8, 12, 0, 4, 8, 12} + kByte) * 0x0101'0101;
    return Words(_mm256_shuffle_epi8(__m256i(x), __m256i(kBytes)));
  }
  static Ints byteProducts(Words a, Words b) {
    const __m256i sums = _mm256_srli_epi16(_mm256_maddubs_epi16(__m256i(a), __m256i(b)), 8);
    return Ints(_mm256_madd_epi16(sums, _mm256_set1_epi16(1)));
  }
};

}  // namespace

SpecialFunction specialFunctionWithAvx2(ir::Approximation which) {
  return special::lanesFunction<Avx2Host, kWarpSize>(which);
}

}  // namespace margay::machine
