#include "emulator/recipes/video.h"

#include "emulator/recipes/bits.h"
#include "emulator/recipes/integer.h"

namespace margay::ir::recipes {
namespace {

/// The sources are signed, and wide enough that nothing overflows.
Expr primary(const VideoMods& mods, const Expr& a, const Expr& b) {
  switch (mods.op) {
    case VideoOp::Add: return a + b;
    case VideoOp::Sub: return a - b;
    case VideoOp::AbsDiff: return absoluteDifference(a, b);
    case VideoOp::Min: return min(a, b);
    case VideoOp::Max: return max(a, b);
    case VideoOp::Average: {  // Halves round away from zero.
      const Expr sum = a + b;
      return (sum < 0).select(sum, sum + 1) >> 1;
    }
    case VideoOp::Shl: return a << b.to(Type::U32);
    case VideoOp::Shr: return a >> b.to(Type::U32);
    case VideoOp::Set: break;
  }
  return a.compare(mods.compare, b).select(a.like(1), 0);
}

/// A shift keeps 34 bits and saturates to a word, whatever part it is merged into. Otherwise an
/// unsigned word has no upper limit, and for a byte or a half what is negative counts as too large.
Expr saturateScalar(const VideoMods& mods, const Expr& x, u32 bits) {
  if (isShift(mods.op)) {
    return saturate(extractElement(x, 0, 34), 32, mods.signedResult);
  }
  if (bits < 32) return min(x.asUnsigned(), lowBits(bits - u32{mods.signedResult}));
  return mods.signedResult ? saturate(x, 32, true) : max(x, 0);
}

/// A sum, a difference or a saturated shift is first cut to a signed word; an unsigned comparison
/// then finds a negative one larger than any `c`.
Expr secondaryExtremum(const VideoMods& mods, Expr x, const Expr& c) {
  if (mods.op == VideoOp::Add || mods.op == VideoOp::Sub || (isShift(mods.op) && mods.saturate)) {
    x = x.to(Type::S32).to(Type::S64);
  }
  const Expr other = mods.signedResult ? c.asSigned().to(Type::S64) : c.asUnsigned().to(Type::U64);
  return (mods.secondary == VideoSecondary::Min ? min(other, x) : max(other, x)).to(Type::U32);
}

Expr replaceElement(const Expr& base, const Expr& element, u32 index, u32 bits) {
  const Expr word = base.asUnsigned();
  return insertBits(element, word, word.like(index * bits), word.like(bits));
}

}  // namespace

Expr scalarVideo(const VideoMods& mods, const Expr& a, const Expr& b, const Expr& c,
                 VideoPart merge) {
  Expr x = primary(mods, a.to(Type::S64), b.to(Type::S64));
  if (mods.saturate) x = saturateScalar(mods, x, merge.bits);
  if (mods.secondary == VideoSecondary::Min || mods.secondary == VideoSecondary::Max) {
    return secondaryExtremum(mods, x, c);
  }
  const Expr word = x.to(Type::U32);
  if (mods.secondary == VideoSecondary::Add) return word + c;
  // The upper half, unlike any other part, is taken from the same place in the result.
  const bool upperHalf = merge.bits == 16 && merge.index == 1;
  return replaceElement(c, upperHalf ? word >> 16 : word, merge.index, merge.bits);
}

Expr videoMultiplyAdd(const VideoMadMods& mods, const Expr& a, const Expr& b, const Expr& c) {
  const bool signedResult =
      isSigned(a.type()) || isSigned(b.type()) || mods.negateProduct || mods.negateAddend;
  // Whole words are taken as signed, whatever their types.
  const auto wide = [](const Expr& word) { return word.asSigned().to(Type::S64); };
  const Expr product = wide(a) * wide(b);
  Expr x = mods.negateProduct  ? wide(c) - product
           : mods.negateAddend ? product - wide(c)
                               : product + wide(c);
  x = x + u32{mods.plusOne};
  x = ((signedResult ? x : x.asUnsigned()) >> mods.shift).asSigned();
  return (mods.saturate ? saturate(x, 32, signedResult) : x).to(Type::U32);
}

Expr simdVideo(const VideoMods& mods, const VideoLanes& lanes, const Expr& a, const Expr& b,
               const Expr& c) {
  const u32 bits = 32 / lanes.count;
  const auto source = [&](u32 element, Type type) {
    const Expr word = (element < lanes.count ? a : b).as(type);
    return extractElement(word, element % lanes.count, bits).asSigned();
  };
  const bool accumulate = mods.secondary == VideoSecondary::Add;
  Expr result = accumulate || lanes.mask != lowBits(lanes.count) ? c : c.like(0);
  for (u32 lane = 0; lane < lanes.count; ++lane) {
    if ((lanes.mask >> lane & 1) == 0) continue;
    const Expr first = source(lanes.first[lane], a.type());
    Expr x = primary(mods, first, source(lanes.second[lane], b.type()));
    if (mods.saturate) x = saturate(x, bits, mods.signedResult);
    result = accumulate ? result + x : replaceElement(result, x, lane, bits);
  }
  return result;
}

}  // namespace margay::ir::recipes
