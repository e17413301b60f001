// Conversions on one slice.
#include "jit/lower/lowering.h"

namespace margay::jit {
namespace {

using ir::Round;
using ir::Type;

constexpr s64 kOrdered = 7, kGreaterEqual = 0x1d;

Reg floats(Builder& b, float value) { return b.splat(std::bit_cast<u32>(value)); }
Reg doubles(Builder& b, double value) { return b.splat64(std::bit_cast<u64>(value)); }

Reg narrowDoubles(Builder& b, Code code, Slice wide) {
  const Slice halves = eachHalf([&](Reg x) { return b.vector(code, x); }, wide);
  return b.vector(Code::JoinHalves, halves.low, halves.high);
}

Slice fromInteger(Lowering& l, const Node& node, Reg words) {
  Builder& b = l.b;
  const u32 bits = ir::bitsOf(node.mods.from);
  words = extendWords(b, words, bits, ir::isSigned(node.mods.from));
  const bool fitsSigned = node.mods.from != Type::U32 || l.graph.arg(node, 0).bound <= lowBits(31);
  if (node.mods.type == Type::F64) {
    l.needFloatMode(Round::Nearest, std::nullopt);  // Rounding down would make 0 negative.
    return wordsToDoubles(b, words, fitsSigned);
  }
  if (b.hasMasks()) {
    if (node.mods.round == Round::Nearest) l.needFloatMode(Round::Nearest, std::nullopt);
    return {b.vectorImm(fitsSigned ? Code::vcvtdq2ps : Code::vcvtudq2ps, words,
                        static_cast<s64>(node.mods.round))};
  }
  l.needFloatMode(node.mods.round, std::nullopt);
  if (fitsSigned) return {b.vector(Code::vcvtdq2ps, words)};
  const Reg high = b.vector(Code::vcvtdq2ps, b.vectorImm(Code::vpsrld, words, 16));
  return {b.fma(4, high, floats(b, 0x1p16F),
                b.vector(Code::vcvtdq2ps, extendWords(b, words, 16, false)))};
}

/// x86 gives the most negative integer for all that is out of range, and for NaN.
Reg singleToWord(Builder& b, const ir::Mods& mods, Reg x) {
  if (mods.round != Round::Zero) x = b.vectorImm(Code::vroundps, x, roundingImm(mods.round));
  const Reg top = floats(b, 0x1p31F);
  if (mods.type == Type::S32) {
    const Reg tooLarge = b.compareFloats(4, x, top, kGreaterEqual),
              ordered = b.compareFloats(4, x, x, kOrdered);
    return onlyWhere(
        b, 4, ordered,
        b.vector(Code::vpxor, b.vector(Code::vcvttps2dq, x), vectorOf(b, 4, tooLarge)));
  }
  x = b.vector(Code::vmaxps, x, b.splat(0));
  if (b.hasMasks()) return b.vector(Code::vcvttps2udq, x);
  const Reg direct = b.vector(Code::vcvttps2dq, x),
            excess = b.vector(Code::vcvttps2dq, b.vector(Code::vsubps, x, top));
  const Reg word = b.blend(4, direct, b.vector(Code::vpor, direct, excess), direct);
  return b.vector(Code::vpor, word, b.compareFloats(4, x, floats(b, 0x1p32F), kGreaterEqual));
}

Reg doubleToWord(Builder& b, const ir::Mods& mods, Slice source) {
  const Reg word = narrowDoubles(b, Code::vcvttpd2dq,
                                 eachHalf(
                                     [&](Reg x) {
                                       x = b.vectorImm(Code::vroundpd, x, roundingImm(mods.round));
                                       if (mods.type == Type::U32)
                                         x = b.blend(8, isNan(b, 8, x), b.splat(0),
                                                     b.vector(Code::vsubpd, x, doubles(b, 0x1p31)));
                                       return b.vector(Code::vminpd, doubles(b, 0x1p31 - 1), x);
                                     },
                                     source));
  return mods.type == Type::U32 ? b.vector(Code::vpxor, word, b.splat(1U << 31)) : word;
}

Reg singleToBrain(Builder& b, Reg x) {
  const Reg odd = b.vector(Code::vpand, b.vectorImm(Code::vpsrld, x, 16), b.splat(1));
  const Reg rounded = b.vectorImm(
      Code::vpsrld, b.vector(Code::vpaddd, b.vector(Code::vpaddd, x, b.splat(0x7fff)), odd), 16);
  return b.blend(4, isNan(b, 4, x), b.splat(0x7fff), rounded);
}

Slice fromHalf(const SliceOp& o) {
  if (o.node.mods.from == Type::BF16) return {o.b.vectorImm(Code::vpslld, o.x.low, 16)};
  return {o.b.vector(Code::vcvtph2ps, lowShorts(o.b, o.x.low))};
}

Slice fromDouble(const SliceOp& o) {
  const ir::Mods& mods = o.node.mods;
  if (mods.type != Type::F32) {
    o.l.needFloatMode(std::nullopt, false);
    return {doubleToWord(o.b, mods, o.x)};
  }
  o.l.needFloatMode(mods.round, mods.has(ir::kFtz));
  return {narrowDoubles(o.b, Code::vcvtpd2ps, o.x)};
}

Slice fromSingle(const SliceOp& o) {
  Builder& b = o.b;
  const ir::Mods& mods = o.node.mods;
  Reg x = o.x.low;
  const bool ftz = mods.has(ir::kFtz);
  if (mods.type == Type::BF16) return {singleToBrain(b, x)};
  // Flushed or not, a subnormal becomes the integer 0, unless it is rounded up or down.
  const bool directed = mods.round == Round::Up || mods.round == Round::Down;
  if (ir::isFloat(mods.type) || directed) o.l.needFloatMode(std::nullopt, ftz);
  switch (mods.type) {
    case Type::F16:
      return {b.vector(Code::vpmovzxwd, b.vectorImm(Code::ToHalves, canonicalNans(b, x),
                                                    static_cast<s64>(mods.round)))};
    case Type::F64: return widen(b, Code::vcvtps2pd, ftz ? canonicalNans(b, x) : x);
    case Type::F32:
      if (ftz) x = flushSubnormals(b, x);
      return {mods.has(ir::kSat) ? saturate(b, x) : x};
    default: return {singleToWord(b, mods, x)};
  }
}

}  // namespace

Slice wordsToDoubles(Builder& b, Reg words, bool isSigned) {
  if (isSigned) return widen(b, Code::vcvtdq2pd, words);
  if (b.hasMasks()) return widen(b, Code::vcvtudq2pd, words);
  const Slice centred = widen(b, Code::vcvtdq2pd, b.vector(Code::vpxor, words, b.splat(1U << 31)));
  return eachHalf([&](Reg x) { return b.vector(Code::vaddpd, x, doubles(b, 0x1p31)); }, centred);
}

Emitter conversionEmitter(const ir::Mods& mods) {
  const Type to = mods.type;
  const bool toWord = to == Type::S32 || to == Type::U32;
  const bool plain = mods.flags == 0, saturates = mods.has(ir::kSat);
  if (mods.round == Round::NearestAway || (mods.flags & ~(ir::kFtz | ir::kSat)) != 0)
    return nullptr;
  switch (mods.from) {
    case Type::F32: {
      const bool toHalf = to == Type::F16 || (to == Type::BF16 && mods.round == Round::Nearest);
      const bool known =
          toWord || to == Type::F32 || (to == Type::F64 && !saturates) || (toHalf && plain);
      return known ? fromSingle : nullptr;
    }
    case Type::F64: return toWord || (to == Type::F32 && !saturates) ? fromDouble : nullptr;
    case Type::F16:
    case Type::BF16: return to == Type::F32 && plain ? fromHalf : nullptr;
    default:
      if (ir::isFloat(mods.from) || ir::bitsOf(mods.from) > 32 || saturates) return nullptr;
      if (to != Type::F32 && to != Type::F64) return nullptr;
      return [](const SliceOp& o) { return fromInteger(o.l, o.node, o.x.low); };
  }
}

}  // namespace margay::jit
