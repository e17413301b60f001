// How dense products bring each word of A together with its partner in B.
//
// C and D stay as they are in the warp's registers, where lane q of a quad has columns 2q and
// 2q + 1 of the quad's row. That quad also has the row of A, a word in each lane. In step d of
// four, lane q takes the word of lane q ^ d, which is one shuffle, and the same word of its column
// of B. Those are alike in every quad, so they are one load, once B is stored by its diagonals.
#pragma once

#include "emulator/ir/mma.h"
#include "emulator/machine/x86/simd.h"

namespace margay::machine::dense {
inline namespace MARGAY_WIDTH {

using simd::Floats;
using simd::Ints;
using simd::kLanes;
using simd::kSlices;

/// Words that lie as those of a register of B do after simd::loadDiagonals.
class Diagonals {
 public:
  MARGAY_SIMD void set(u32 slice, Ints words) {
    simd::store(&words_[slice * kLanes], words);
    // Otherwise the compiler shuffles a register where a load would do.
    asm("" : "+m"(words_));
  }
  MARGAY_SIMD Ints get(u32 slice) const { return simd::load(&words_[slice * kLanes]); }

  /// What the even columns take in a step, or the odd ones.
  MARGAY_SIMD Ints at(u32 step, u32 odd) const {
    return simd::repeatQuad(&words_[(2 * step + odd) * ir::kQuad]);
  }

 private:
  alignas(Ints) u32 words_[kWarpSize];
};

/// The words of A that the lanes take in a step.
MARGAY_SIMD inline Ints inStep(Ints words, u32 step) {
  switch (step) {
    case 0: return words;
    case 1: return simd::flipInQuads<1>(words);
    case 2: return simd::flipInQuads<2>(words);
    default: return simd::flipInQuads<3>(words);
  }
}

MARGAY_SIMD inline Ints wrappingSum(Ints a, Ints b) {
  return Ints(simd::Words(a) + simd::Words(b));
}

/// Negative where `sum` is not the true sum.
MARGAY_SIMD inline Ints overflowOf(Ints a, Ints b, Ints sum) { return (sum ^ a) & (sum ^ b); }

}  // namespace MARGAY_WIDTH
}  // namespace margay::machine::dense
