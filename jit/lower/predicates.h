// A predicate on the elements of one vector. With AVX-512 it is a mask register. With AVX2 it is a
// vector in which only each element's sign counts, though a comparison fills whole elements.
#pragma once

#include "jit/lower/slices.h"

namespace margay::jit {

/// Of integers of `size` bytes.
Reg compareInts(Builder& b, u8 size, Condition condition, Reg x, Reg y);
/// Holds where the sign is set.
Reg whereNegative(Builder& b, u8 size, Reg vector);
/// A vector with the predicate in its signs. For a comparison's result, in all its bits.
Reg vectorOf(Builder& b, u8 size, Reg predicate);
/// `vector` where the result of a comparison holds, or where it does not; elsewhere zero.
Reg onlyWhere(Builder& b, u8 size, Reg comparison, Reg vector, bool holds = true);

/// `logic` is And, Or or Xor.
Reg combine(Builder& b, ir::Op logic, Reg x, Reg y);
Reg invert(Builder& b, Reg predicate);

/// From one on each half of a slice of 64-bit values to one on the slice's words, and back.
Reg narrowPredicate(Builder& b, Slice halves);
Slice widenPredicate(Builder& b, Reg predicate);

/// A bit for each lane of the first `count` slices. Later bits are arbitrary.
Reg bitsOf(Builder& b, const Slices& predicates, u32 count);
/// A bit for each lane of one slice, and no others.
Reg bitsOf(Builder& b, Reg predicate);
Slices predicatesOf(Builder& b, Reg bits, u32 count);
/// For bits that are all alike.
Reg uniformPredicate(Builder& b, Reg bits);
Reg uniformBits(Builder& b, Reg predicate);

Slice select(Builder& b, Reg predicate, const Slice& ifTrue, const Slice& ifFalse);

inline Reg isNan(Builder& b, u8 size, Reg x) {
  constexpr s64 kUnordered = 3;
  return b.compareFloats(size, x, x, kUnordered);
}

inline Reg canonicalNans(Builder& b, Reg floats) {
  return b.blend(4, isNan(b, 4, floats), b.splat(0x7fffffff), floats);
}

}  // namespace margay::jit
