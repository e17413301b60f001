#include "jit/lower/slices.h"

namespace margay::jit {
namespace {

constexpr s64 kInOrder = 0xd8;  ///< For vpermq: undoes an op that worked within halves.

Reg everyOtherWord(Builder& b, Slice wide, u32 first) {
  if (b.hasMasks())
    return b.permuteTwo(b.wordsOf([&](u32 i) { return 2 * i + first; }), wide.low, wide.high);
  return b.vectorImm(Code::vpermq,
                     b.vector(Code::vshufps, wide.low, wide.high, first == 0 ? 0x88 : 0xdd),
                     kInOrder);
}

}  // namespace

Reg lowWords(Builder& b, Slice wide) { return everyOtherWord(b, wide, 0); }
Reg highWords(Builder& b, Slice wide) { return everyOtherWord(b, wide, 1); }

Slice interleave(Builder& b, Reg low, Reg high) {
  if (b.hasMasks()) {
    const auto from = [&](u32 lane) {
      return b.permuteTwo(b.wordsOf([&](u32 i) { return lane + i / 2 + i % 2 * kMostSliceLanes; }),
                          low, high);
    };
    const Reg first = from(0);
    return {first, from(kMostSliceLanes / 2)};
  }
  low = b.vectorImm(Code::vpermq, low, kInOrder);
  high = b.vectorImm(Code::vpermq, high, kInOrder);
  const Reg first = b.vector(Code::vpunpckldq, low, high);
  return {first, b.vector(Code::vpunpckhdq, low, high)};
}

Reg lowShorts(Builder& b, Reg words) {
  if (b.hasMasks()) return b.vector(Code::vpmovdw, words);
  words = b.vector(Code::vpand, words, b.splat(0xffff));
  return b.vectorImm(Code::vpermq, b.vector(Code::vpackusdw, words, words), kInOrder);
}

Reg blendWords(Builder& b, u32 which, Reg ifSet, Reg ifClear) {
  return b.hasMasks() ? b.blend(4, b.maskConstant(which), ifSet, ifClear)
                      : b.vector(Code::vpblendd, ifClear, ifSet, which);
}

Reg pickWords(Builder& b, std::span<const Reg> vectors, const x86::Words& picks) {
  const u32 lanes = b.sliceLanes();
  const auto lanesFrom = [&](size_t vector) {
    u32 found = 0;
    for (u32 i = 0; i < lanes; ++i) found |= u32{picks[i] / lanes == vector} << i;
    return found;
  };
  Reg result = ir::kNone;
  for (size_t first = 0; first < vectors.size(); ++first) {
    u32 taken = lanesFrom(first);
    if (taken == 0) continue;
    const u32 next = b.hasMasks() && first + 1 < vectors.size() ? lanesFrom(first + 1) : 0;
    taken |= next;
    bool moves = false;
    const Reg indices = b.wordsOf([&](u32 i) {
      const size_t index = (taken >> i & 1) != 0 ? picks[i] - first * lanes : i;
      moves |= index != i;
      return index;
    });
    const Reg moved = next != 0 ? b.permuteTwo(indices, vectors[first], vectors[first + 1])
                      : moves   ? b.vector(Code::vpermd, indices, vectors[first])
                                : vectors[first];
    result = result == ir::kNone ? moved : blendWords(b, taken, moved, result);
    first += next != 0 ? 1 : 0;
  }
  return result;
}

Reg permuteWarp(Builder& b, const Slices& values, Reg lanes) {
  if (b.hasMasks()) return b.permuteTwo(lanes, values[0].low, values[1].low);
  const Reg odd = b.vectorImm(Code::vpslld, lanes, 28);
  const auto fromPair = [&](u32 first) {
    const Reg even = b.vector(Code::vpermd, lanes, values[first].low);
    return b.blend(4, odd, b.vector(Code::vpermd, lanes, values[first + 1].low), even);
  };
  const Reg low = fromPair(0), high = fromPair(2);
  return b.blend(4, b.vectorImm(Code::vpslld, lanes, 27), high, low);
}

Reg multiply64(Builder& b, Reg x, Reg y) {
  if (b.hasMasks()) return b.vector(Code::vpmullq, x, y);
  const Reg left = b.vector(Code::vpmuludq, b.vectorImm(Code::vpsrlq, x, 32), y);
  const Reg right = b.vector(Code::vpmuludq, x, b.vectorImm(Code::vpsrlq, y, 32));
  const Reg cross = b.vectorImm(Code::vpsllq, b.vector(Code::vpaddq, left, right), 32);
  return b.vector(Code::vpaddq, b.vector(Code::vpmuludq, x, y), cross);
}

}  // namespace margay::jit
