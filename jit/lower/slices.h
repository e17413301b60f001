// A value's lanes in vector registers, and the moves between their widths.
#pragma once

#include <span>

#include "jit/x86/builder.h"

namespace margay::jit {

using x86::Builder;
using x86::Code;
using x86::Condition;
using x86::Label;
using x86::Pointer;
using x86::Reg;

/// The lanes of one vector of words. A 64-bit value takes two registers, each with half of them.
/// predicates.h says how a predicate is held.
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

Reg lowWords(Builder& b, Slice wide);
Reg highWords(Builder& b, Slice wide);
Slice interleave(Builder& b, Reg low, Reg high);
/// The low 16 bits of each word, side by side in the low half.
Reg lowShorts(Builder& b, Reg words);
/// The words of `ifSet` whose bits are set in `which`, and the others of `ifClear`.
Reg blendWords(Builder& b, u32 which, Reg ifSet, Reg ifClear);
/// Word i is word `picks[i]` of the vectors, which lie end to end. A pick of kNone is any word.
Reg pickWords(Builder& b, std::span<const Reg> vectors, const x86::Words& picks);
/// The words of a whole warp that one slice of lane numbers names.
Reg permuteWarp(Builder& b, const Slices& values, Reg lanes);

/// Extends the low `bits` bits of each word.
inline Reg extendWords(Builder& b, Reg words, u32 bits, bool isSigned) {
  if (bits >= 32) return words;
  if (!isSigned) return b.vector(Code::vpand, words, b.splat(static_cast<u32>(lowBits(bits))));
  return b.vectorImm(Code::vpsrad, b.vectorImm(Code::vpslld, words, 32 - bits), 32 - bits);
}

inline Slice widenWords(Builder& b, Reg words, bool isSigned) {
  return widen(b, isSigned ? Code::vpmovsxdq : Code::vpmovzxdq, words);
}

/// The low 64 bits of each product.
Reg multiply64(Builder& b, Reg x, Reg y);

}  // namespace margay::jit
