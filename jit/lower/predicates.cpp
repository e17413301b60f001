#include "jit/lower/predicates.h"

namespace margay::jit {
namespace {

using ir::kNone;

/// AVX2 tests only for equal and for signed greater.
Reg compareWithoutMasks(Builder& b, u8 size, Condition condition, Reg x, Reg y) {
  using enum Condition;
  const auto again = [&](Condition other, Reg p, Reg q) {
    return compareWithoutMasks(b, size, other, p, q);
  };
  switch (condition) {
    case Equal: return b.vector(size == 8 ? Code::vpcmpeqq : Code::vpcmpeqd, x, y);
    case Greater: return b.vector(size == 8 ? Code::vpcmpgtq : Code::vpcmpgtd, x, y);
    case Less: return again(Greater, y, x);
    case Below: return again(Above, y, x);
    case AboveEqual: return again(BelowEqual, y, x);
    case Disjoint: return again(Equal, b.vector(Code::vpand, x, y), b.splat(0));
    case NotEqual: return invert(b, again(Equal, x, y));
    case LessEqual: return invert(b, again(Greater, x, y));
    case GreaterEqual: return invert(b, again(Less, x, y));
    case Overlap: return invert(b, again(Disjoint, x, y));
    case BelowEqual:
      return size == 4 ? again(Equal, b.vector(Code::vpminud, x, y), x)
                       : invert(b, again(Above, x, y));
    case Above: break;
  }
  if (size == 4) return invert(b, again(BelowEqual, x, y));
  const Reg sign = b.splat64(u64{1} << 63), left = b.vector(Code::vpxor, x, sign);
  return again(Greater, left, b.vector(Code::vpxor, y, sign));
}

}  // namespace

Reg compareInts(Builder& b, u8 size, Condition condition, Reg x, Reg y) {
  return b.hasMasks() ? b.mask(Code::CompareInts, size, x, y, condition)
                      : compareWithoutMasks(b, size, condition, x, y);
}

Reg whereNegative(Builder& b, u8 size, Reg vector) {
  return b.hasMasks() ? b.mask(Code::SignMask, size, vector) : vector;
}

Reg vectorOf(Builder& b, u8 size, Reg predicate) {
  return b.hasMasks() ? b.mask(Code::FillMask, size, predicate) : predicate;
}

Reg onlyWhere(Builder& b, u8 size, Reg comparison, Reg vector, bool holds) {
  if (!b.hasMasks()) return b.vector(holds ? Code::vpand : Code::vpandn, comparison, vector);
  return holds ? b.blend(size, comparison, vector, b.splat(0))
               : b.blend(size, comparison, b.splat(0), vector);
}

Reg combine(Builder& b, ir::Op logic, Reg x, Reg y) {
  const auto pick = [&](Code both, Code either, Code one) {
    return logic == ir::Op::And ? both : logic == ir::Op::Or ? either : one;
  };
  return b.hasMasks() ? b.mask(pick(Code::MaskAnd, Code::MaskOr, Code::MaskXor), 2, x, y)
                      : b.vector(pick(Code::vpand, Code::vpor, Code::vpxor), x, y);
}

Reg invert(Builder& b, Reg predicate) {
  return b.hasMasks() ? b.mask(Code::MaskNot, 2, predicate)
                      : b.vector(Code::vpxor, predicate, b.splat(~0U));
}

Reg narrowPredicate(Builder& b, Slice halves) {
  return b.hasMasks() ? b.mask(Code::MaskJoin, 2, halves.low, halves.high) : lowWords(b, halves);
}

Slice widenPredicate(Builder& b, Reg predicate) {
  return b.hasMasks() ? Slice{predicate, b.mask(Code::MaskHighHalf, 2, predicate)}
                      : widenWords(b, predicate, true);
}

Reg bitsOf(Builder& b, Reg predicate) {
  return b.hasMasks() ? b.mask(Code::BitsOfMask, 2, predicate)
                      : b.scalar(Code::Signs, 4, predicate);
}

Reg bitsOf(Builder& b, const Slices& predicates, u32 count) {
  const auto of = [&](u32 slice) { return predicates[slice].low; };
  if (count == 1) return bitsOf(b, of(0));
  if (b.hasMasks()) return b.mask(Code::BitsOfMask, 4, b.mask(Code::MaskJoin, 4, of(0), of(1)));
  const Reg first = b.vector(Code::vpackssdw, of(0), of(1));
  const Reg second = count == 2 ? first : b.vector(Code::vpackssdw, of(2), of(count - 1));
  const Reg bytes = b.vector(Code::vpacksswb, first, second);
  return b.scalar(Code::Signs, 1, b.vector(Code::vpermd, b.words({0, 4, 1, 5, 2, 6, 3, 7}), bytes));
}

Slices predicatesOf(Builder& b, Reg bits, u32 count) {
  const u32 outer = b.setSlice(0);
  const std::optional<u64> known = b.constantOf(bits);
  const Reg spread = known ? kNone : uniformPredicate(b, bits);
  Slices result;
  for (u32 s = 0; s < count; ++s) {
    b.setSlice(s);
    const auto shift = [&](u32 i) { return kWarpSize - 1 - (s * b.sliceLanes() + i); };
    if (b.hasMasks()) {
      result[s].low = known    ? b.maskConstant(static_cast<u16>(*known >> s * kMostSliceLanes))
                      : s == 0 ? spread
                               : b.mask(Code::MaskHighHalf, 4, spread);
    } else {
      result[s].low = known ? b.wordsOf([&](u32 i) { return *known << shift(i); })
                            : b.vector(Code::vpsllvd, spread, b.wordsOf(shift));
    }
  }
  b.setSlice(outer);
  return result;
}

Reg uniformPredicate(Builder& b, Reg bits) {
  return b.hasMasks() ? b.mask(Code::MaskOfBits, 4, bits) : b.broadcast(4, bits);
}

Reg uniformBits(Builder& b, Reg predicate) {
  const Reg top = b.hasMasks() ? b.scalarImm(Code::ShiftLeft, 4, bitsOf(b, predicate), 31)
                               : b.scalar(Code::FirstElement, 4, predicate);
  return b.scalarImm(Code::ShiftRightSigned, 4, top, 31);
}

Slice select(Builder& b, Reg predicate, const Slice& ifTrue, const Slice& ifFalse) {
  const u8 size = ifTrue.isWide() ? 8 : 4;
  return eachHalf([&](Reg mask, Reg x, Reg y) { return b.blend(size, mask, x, y); },
                  ifTrue.isWide() ? widenPredicate(b, predicate) : Slice{predicate}, ifTrue,
                  ifFalse);
}

}  // namespace margay::jit
