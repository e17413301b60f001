// A value's lanes in vector registers, and the moves between their widths.
#pragma once

#include "jit/x86/builder.h"

namespace margay::jit {

using x86::Builder;
using x86::Code;
using x86::Condition;
using x86::Label;
using x86::Pointer;
using x86::Reg;

/// Eight lanes. A 64-bit value takes two registers of four lanes each. Of a predicate, only the
/// sign of each 32-bit element counts.
struct Slice {
  Reg low = ir::kNone;
  Reg high = ir::kNone;

  bool isWide() const { return high != ir::kNone; }
  friend bool operator==(const Slice&, const Slice&) = default;
};

using Slices = std::array<Slice, kMaxSlices>;

/// Applies `function` to the registers of some slices, in step.
template <class Function, class... Rest>
Slice eachHalf(Function function, const Slice& first, const Rest&... rest) {
  const Reg low = function(first.low, rest.low...);
  return {low, first.isWide() ? function(first.high, rest.high...) : ir::kNone};
}

/// Runs a widening instruction on each half of a register.
inline Slice widen(Builder& b, Code code, Reg words) {
  const Reg low = b.vector(code, words);
  return {low, b.vector(code, b.vector(Code::HighHalf, words))};
}

inline constexpr s64 kInOrder = 0xd8;  ///< For vpermq: undoes an op that worked within halves.

inline Reg lowWords(Builder& b, Slice wide) {
  return b.vectorImm(Code::vpermq, b.vector(Code::vshufps, wide.low, wide.high, 0x88), kInOrder);
}
inline Reg highWords(Builder& b, Slice wide) {
  return b.vectorImm(Code::vpermq, b.vector(Code::vshufps, wide.low, wide.high, 0xdd), kInOrder);
}

inline Slice interleave(Builder& b, Reg low, Reg high) {
  low = b.vectorImm(Code::vpermq, low, kInOrder);
  high = b.vectorImm(Code::vpermq, high, kInOrder);
  const Reg first = b.vector(Code::vpunpckldq, low, high);
  return {first, b.vector(Code::vpunpckhdq, low, high)};
}

/// The low 16 bits of each word, side by side in the low half.
inline Reg lowShorts(Builder& b, Reg words) {
  words = b.vector(Code::vpand, words, b.splat(0xffff));
  return b.vectorImm(Code::vpermq, b.vector(Code::vpackusdw, words, words), kInOrder);
}

/// Extends the low `bits` bits of each word.
inline Reg extendWords(Builder& b, Reg words, u32 bits, bool isSigned) {
  if (bits >= 32) return words;
  if (!isSigned) return b.vector(Code::vpand, words, b.splat(static_cast<u32>(lowBits(bits))));
  return b.vectorImm(Code::vpsrad, b.vectorImm(Code::vpslld, words, 32 - bits), 32 - bits);
}

inline Slice widenWords(Builder& b, Reg words, bool isSigned) {
  return widen(b, isSigned ? Code::vpmovsxdq : Code::vpmovzxdq, words);
}

/// A predicate in the form that suits a value: widened if that is.
inline Slice maskFor(Builder& b, Reg predicate, const Slice& value) {
  return value.isWide() ? widenWords(b, predicate, true) : Slice{predicate};
}

inline Slice select(Builder& b, Reg predicate, const Slice& ifTrue, const Slice& ifFalse) {
  const u8 size = ifTrue.isWide() ? 8 : 4;
  return eachHalf([&](Reg mask, Reg x, Reg y) { return b.blend(size, mask, x, y); },
                  maskFor(b, predicate, ifTrue), ifTrue, ifFalse);
}

inline Reg invert(Builder& b, Reg vector) { return b.vector(Code::vpxor, vector, b.splat(~0U)); }

/// The low 64 bits of each product.
inline Reg multiply64(Builder& b, Reg x, Reg y) {
  const Reg left = b.vector(Code::vpmuludq, b.vectorImm(Code::vpsrlq, x, 32), y);
  const Reg right = b.vector(Code::vpmuludq, x, b.vectorImm(Code::vpsrlq, y, 32));
  const Reg cross = b.vectorImm(Code::vpsllq, b.vector(Code::vpaddq, left, right), 32);
  return b.vector(Code::vpaddq, b.vector(Code::vpmuludq, x, y), cross);
}

inline constexpr s64 kUnordered = 3;  ///< For vcmpps and vcmppd.

inline Reg canonicalNans(Builder& b, Reg floats) {
  return b.blend(4, b.vector(Code::vcmpps, floats, floats, kUnordered), b.splat(0x7fffffff),
                 floats);
}

}  // namespace margay::jit
