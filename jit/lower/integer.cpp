// Integer and predicate ops on one slice.
#include "jit/lower/lowering.h"

namespace margay::jit {
namespace {

using ir::Compare;
using ir::Op;

bool allBelow(const SliceOp& o, u32 bits) {
  return std::ranges::all_of(o.node.args,
                             [&](ValueId arg) { return o.l.graph[arg].bound <= lowBits(bits); });
}

/// Signed instructions are the better provided, and serve wherever no top bit is set.
bool signedServes(const SliceOp& o) {
  return ir::isSigned(o.node.mods.type) || allBelow(o, o.x.isWide() ? 63 : 31);
}

Slice both(Builder& b, Code narrow, Code wide, Slice x, Slice y) {
  return eachHalf([&](Reg p, Reg q) { return b.vector(x.isWide() ? wide : narrow, p, q); }, x, y);
}

Slice compareHalves(Builder& b, Condition condition, Slice x, Slice y) {
  return eachHalf([&](Reg p, Reg q) { return compareInts(b, x.isWide() ? 8 : 4, condition, p, q); },
                  x, y);
}

Slice comparison(const SliceOp& o) {
  constexpr u8 kOutcomes = 7;
  const u8 outcomes = static_cast<u8>(o.node.mods.compare) & kOutcomes;
  if (outcomes == 0 || outcomes == kOutcomes)
    return {uniformPredicate(o.b, o.b.constant(outcomes == 0 ? 0 : kAllLanes))};
  const Slice found =
      compareHalves(o.b, conditionOf(static_cast<Compare>(outcomes), signedServes(o)), o.x, o.y);
  return found.isWide() ? Slice{narrowPredicate(o.b, found)} : found;
}

Slice extremum(const SliceOp& o) {
  Builder& b = o.b;
  const Slice x = o.x, y = o.y;
  const bool least = o.node.op == Op::Min, isSigned = signedServes(o);
  if (x.isWide() && !b.hasMasks()) {
    return eachHalf(
        [&](Reg mask, Reg p, Reg q) { return b.blend(8, mask, p, q); },
        compareHalves(b, conditionOf(least ? Compare::Lt : Compare::Gt, isSigned), x, y), x, y);
  }
  if (isSigned)
    return least ? both(b, Code::vpminsd, Code::vpminsq, x, y)
                 : both(b, Code::vpmaxsd, Code::vpmaxsq, x, y);
  return least ? both(b, Code::vpminud, Code::vpminuq, x, y)
               : both(b, Code::vpmaxud, Code::vpmaxuq, x, y);
}

/// `flat` says that all the words of y are alike.
Reg mulHi32(Builder& b, bool isSigned, Reg x, Reg y, bool flat) {
  const Code multiply = isSigned ? Code::vpmuldq : Code::vpmuludq;
  const Reg even = b.vector(multiply, x, y), oddX = b.vectorImm(Code::vpsrlq, x, 32),
            odd = b.vector(multiply, oddX, flat ? y : b.vectorImm(Code::vpsrlq, y, 32));
  if (!b.hasMasks()) return blendWords(b, 0xaa, odd, b.vectorImm(Code::vpsrlq, even, 32));
  return b.permuteTwo(b.wordsOf([](u32 i) { return (i | 1) + i % 2 * kMostSliceLanes; }), even,
                      odd);
}

Reg mulHi64(Builder& b, bool isSigned, Reg x, Reg y) {
  const auto top = [&](Reg v) { return b.vectorImm(Code::vpsrlq, v, 32); };
  const auto productPlus = [&](Reg p, Reg q, Reg addend) {
    return b.vector(Code::vpaddq, b.vector(Code::vpmuludq, p, q), addend);
  };
  const Reg xTop = top(x), yTop = top(y);
  const Reg first = productPlus(xTop, y, top(b.vector(Code::vpmuludq, x, y)));
  const Reg second = productPlus(x, yTop, b.vector(Code::vpand, first, b.splat64(lowBits(32))));
  Reg high = productPlus(xTop, yTop, top(first));
  high = b.vector(Code::vpaddq, high, top(second));
  if (!isSigned) return high;
  high = b.vector(Code::vpsubq, high, b.blend(8, whereNegative(b, 8, x), y, b.splat(0)));
  return b.vector(Code::vpsubq, high, b.blend(8, whereNegative(b, 8, y), x, b.splat(0)));
}

/// A double holds a 32-bit quotient closely enough to truncate, in any rounding mode.
Slice divide32(const SliceOp& o) {
  Builder& b = o.b;
  const Reg x = o.x.low, y = o.y.low;
  const bool isSigned = signedServes(o);
  if (dividesByConstant(o.l.graph, o.node)) {
    const Reciprocal reciprocal(o.l.graph.arg(o.node, 1).bits);
    const Reg quotient =
        b.vectorImm(Code::vpsrld, mulHi32(b, false, x, b.splat(reciprocal.factor), true),
                    reciprocal.shift - 32);
    return {o.node.op == Op::Div ? quotient
                                 : b.vector(Code::vpsubd, x, b.vector(Code::vpmulld, quotient, y))};
  }
  const Reg toLowWord = b.splat64(std::bit_cast<u64>(0x1.8p52));
  const Slice dividends = wordsToDoubles(b, x, isSigned), divisors = wordsToDoubles(b, y, isSigned);
  Reg result =
      lowWords(b, eachHalf(
                      [&](Reg p, Reg q) {
                        return b.vector(Code::vaddpd,
                                        b.vectorImm(Code::vroundpd, b.vector(Code::vdivpd, p, q),
                                                    roundingImm(ir::Round::Zero)),
                                        toLowWord);
                      },
                      dividends, divisors));
  if (o.node.op == Op::Rem) result = b.vector(Code::vpsubd, x, b.vector(Code::vpmulld, result, y));
  return {b.vector(Code::vpor, result,
                   vectorOf(b, 4, compareInts(b, 4, Condition::Equal, y, b.splat(0))))};
}

Slice shift(const SliceOp& o) {
  Builder& b = o.b;
  const Node &node = o.node, &amount = o.l.graph.arg(node, 1);
  const Slice x = o.x, counts = o.y;
  const bool wide = x.isWide(), left = node.op == Op::Shl,
             isSigned = !left && ir::isSigned(node.mods.type);
  // AVX2 has no signed 64-bit shift, so negative values are inverted around an unsigned one.
  const bool inverts = wide && isSigned && !b.hasMasks();
  const Code byConstant = left       ? (wide ? Code::vpsllq : Code::vpslld)
                          : wide     ? (isSigned && !inverts ? Code::vpsraq : Code::vpsrlq)
                          : isSigned ? Code::vpsrad
                                     : Code::vpsrld;
  const Code byVector = left       ? (wide ? Code::vpsllvq : Code::vpsllvd)
                        : wide     ? (isSigned && !inverts ? Code::vpsravq : Code::vpsrlvq)
                        : isSigned ? Code::vpsravd
                                   : Code::vpsrlvd;
  return eachHalf(
      [&](Reg value, Reg count) {
        const Reg signs = inverts ? b.vector(Code::vpcmpgtq, b.splat(0), value) : kNone;
        if (signs != kNone) value = b.vector(Code::vpxor, value, signs);
        value = amount.isConstant() ? b.vectorImm(byConstant, value,
                                                  static_cast<s64>(std::min<u64>(amount.bits, 64)))
                                    : b.vector(byVector, value, count);
        return signs != kNone ? b.vector(Code::vpxor, value, signs) : value;
      },
      x, wide ? widenWords(b, counts.low, false) : counts);
}

/// A table for vpshufb whose entry n is `function(n)`.
template <class Function>
Reg byteTable(Builder& b, Function function) {
  return b.wordsOf([&](u32 word) {
    u32 bytes = 0;
    for (u32 i = 0; i < 4; ++i)
      bytes |= (static_cast<u32>(function(word % 4 * 4 + i)) & 0xff) << 8 * i;
    return bytes;
  });
}

/// Adds what two tables give for the low and the high nibble of each byte.
Reg mapNibbles(Builder& b, Reg x, Reg lowTable, Reg highTable) {
  const Reg nibbles = b.splat(0x0f0f0f0f);
  const Reg low = b.vector(Code::vpshufb, lowTable, b.vector(Code::vpand, x, nibbles));
  const Reg high = b.vector(Code::vpshufb, highTable,
                            b.vector(Code::vpand, b.vectorImm(Code::vpsrld, x, 4), nibbles));
  return b.vector(Code::vpaddb, low, high);
}

Reg countOnes(Builder& b, Slice x) {
  const Reg table = byteTable(b, [](u32 n) { return std::popcount(n); });
  const Slice bytes = eachHalf([&](Reg v) { return mapNibbles(b, v, table, table); }, x);
  if (x.isWide())
    return lowWords(b,
                    eachHalf([&](Reg v) { return b.vector(Code::vpsadbw, v, b.splat(0)); }, bytes));
  return b.vector(Code::vpmaddwd, b.vector(Code::vpmaddubsw, bytes.low, b.splat(0x01010101)),
                  b.splat(0x00010001));
}

/// Reads the exponent of the value as a float. Clearing a bit below the top stops it rounding up.
Reg leadingZeros32(Builder& b, Reg x) {
  if (b.hasMasks()) return b.vector(Code::vplzcntd, x);
  constexpr u32 kExponentOfTopBit = 127 + 31;
  const Reg sparse = b.vector(Code::vpandn, b.vectorImm(Code::vpsrld, x, 8), x);
  const Reg exponent = b.vectorImm(Code::vpsrld, b.vector(Code::vcvtdq2ps, sparse), 23);
  const Reg count = b.vector(
      Code::vpmaxsd, b.vector(Code::vpsubd, b.splat(kExponentOfTopBit), exponent), b.splat(0));
  return b.vector(Code::vpminsd, count, b.splat(32));
}

Reg leadingZeros(Builder& b, Slice x) {
  if (!x.isWide()) return leadingZeros32(b, x.low);
  const Reg high = leadingZeros32(b, highWords(b, x)), low = leadingZeros32(b, lowWords(b, x));
  return b.vector(Code::vpaddd, high,
                  onlyWhere(b, 4, compareInts(b, 4, Condition::Equal, high, b.splat(32)), low));
}

Slice reverseBits(const SliceOp& o) {
  Builder& b = o.b;
  const auto reversed = [](u32 n) { return (n & 1) << 3 | (n & 2) << 1 | (n & 4) >> 1 | n >> 3; };
  const Reg lowTable = byteTable(b, [&](u32 n) { return reversed(n) << 4; });
  const Reg bytes = mapNibbles(b, o.x.low, lowTable, byteTable(b, reversed));
  return {b.vector(Code::vpshufb, bytes, byteTable(b, [](u32 n) { return n ^ 3; }))};
}

Reg permute(Builder& b, const Node& selector, Reg low, Reg high, Reg selectors) {
  if (selector.isConstant() && (selector.bits & 0x8888) == 0) {
    const auto from = [&](Reg source, u32 which) {
      return b.vector(Code::vpshufb, source, byteTable(b, [&](u32 n) {
                        const auto nibble = static_cast<u32>(selector.bits >> n % 4 * 4 & 7);
                        return nibble / 4 == which ? n / 4 * 4 + nibble % 4 : 0x80;
                      }));
    };
    const Reg first = from(low, 0);
    return b.vector(Code::vpor, first, from(high, 1));
  }
  const auto spread = [&](Reg v, s64 by, u32 keep) {
    return b.vector(Code::vpand, b.vector(Code::vpor, v, b.vectorImm(Code::vpslld, v, by)),
                    b.splat(keep));
  };
  const Reg nibbles =
      spread(spread(extendWords(b, selectors, 16, false), 8, 0x00ff00ff), 4, 0x0f0f0f0f);
  const Reg places = b.vector(Code::vpaddb, b.vector(Code::vpand, nibbles, b.splat(0x03030303)),
                              byteTable(b, [](u32 n) { return n / 4 * 4; }));
  const Reg fromLow = b.vector(Code::vpshufb, low, places),
            fromHigh = b.vector(Code::vpshufb, high, places);
  const Reg bytes =
      b.blend(1, whereNegative(b, 1, b.vectorImm(Code::vpslld, nibbles, 5)), fromHigh, fromLow);
  const Reg signs = b.hasMasks() ? vectorOf(b, 1, whereNegative(b, 1, bytes))
                                 : b.vector(Code::vpcmpgtb, b.splat(0), bytes);
  return b.blend(1, whereNegative(b, 1, b.vectorImm(Code::vpslld, nibbles, 4)), signs, bytes);
}

Slice extend(Builder& b, const Node& node, Slice x) {
  const bool isSigned = ir::isSigned(node.mods.from);
  const Reg words =
      extendWords(b, x.isWide() ? lowWords(b, x) : x.low, ir::bitsOf(node.mods.from), isSigned);
  return node.cls == ir::RegClass::B64 ? widenWords(b, words, isSigned) : Slice{words};
}

template <Code kNarrow, Code kWide = kNarrow>
Slice elementwise(const SliceOp& o) {
  return both(o.b, kNarrow, kWide, o.x, o.y);
}

Slice predicateLogic(const SliceOp& o) {
  Builder& b = o.b;
  if (o.node.op != Op::Select) return {combine(b, o.node.op, o.x.low, o.y.low)};
  const Reg change = combine(b, Op::And, o.x.low, combine(b, Op::Xor, o.y.low, o.z.low));
  return {combine(b, Op::Xor, o.z.low, change)};
}

Slice lowProduct(const SliceOp& o) {
  if (!o.x.isWide() || allBelow(o, 32)) return elementwise<Code::vpmulld, Code::vpmuludq>(o);
  return eachHalf([&](Reg p, Reg q) { return multiply64(o.b, p, q); }, o.x, o.y);
}

Slice highProduct(const SliceOp& o) {
  const bool isSigned = ir::isSigned(o.node.mods.type);
  if (o.x.isWide())
    return eachHalf([&](Reg p, Reg q) { return mulHi64(o.b, isSigned, p, q); }, o.x, o.y);
  return {mulHi32(o.b, isSigned, o.x.low, o.y.low, o.l.shapes[o.node.args[1]].isFlat())};
}

}  // namespace

Emitter integerEmitter(const Node& node) {
  const bool wide = ir::bitsOf(node.mods.type) == 64;
  const bool isLogic = node.op == Op::And || node.op == Op::Or || node.op == Op::Xor;
  if (node.cls == ir::RegClass::Pred && (isLogic || node.op == Op::Select)) return predicateLogic;
  switch (node.op) {
    case Op::Select: return [](const SliceOp& o) { return select(o.b, o.x.low, o.y, o.z); };
    case Op::Compare: return comparison;
    case Op::And: return elementwise<Code::vpand>;
    case Op::Or: return elementwise<Code::vpor>;
    case Op::Xor: return elementwise<Code::vpxor>;
    case Op::Add: return elementwise<Code::vpaddd, Code::vpaddq>;
    case Op::Sub: return elementwise<Code::vpsubd, Code::vpsubq>;
    case Op::Mul: return lowProduct;
    case Op::MulHi: return highProduct;
    case Op::Div:
    case Op::Rem: return wide ? nullptr : divide32;
    case Op::Min:
    case Op::Max: return extremum;
    case Op::Shl:
    case Op::Shr: return shift;
    case Op::Popc: return [](const SliceOp& o) { return Slice{countOnes(o.b, o.x)}; };
    case Op::Clz: return [](const SliceOp& o) { return Slice{leadingZeros(o.b, o.x)}; };
    case Op::Brev: return wide ? nullptr : reverseBits;
    case Op::Permute:
      return [](const SliceOp& o) {
        return Slice{permute(o.b, o.l.graph.arg(o.node, 2), o.x.low, o.y.low, o.z.low)};
      };
    case Op::Pack: return [](const SliceOp& o) { return interleave(o.b, o.x.low, o.y.low); };
    case Op::Extend: return [](const SliceOp& o) { return extend(o.b, o.node, o.x); };
    default: return nullptr;
  }
}

}  // namespace margay::jit
