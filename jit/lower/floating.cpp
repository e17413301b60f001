// Float arithmetic on one slice. f32 NaNs are left loose (analysis/nans.h). An f64 op passes on one
// of its operands' NaNs; x86 takes the first, so operands are ordered, or zeroed, to make that the
// one that the GPU takes (semantics/native_float.h).
#include "emulator/semantics/native_float.h"
#include "jit/lower/lowering.h"

namespace margay::jit {
namespace {

using ir::Op;
using ir::Type;

/// The predicate of vcmpps and vcmppd for each ir::Compare.
constexpr s64 kPredicates[] = {0x0b, 0x11, 0x00, 0x12, 0x1e, 0x0c, 0x1d, 0x07,
                               0x03, 0x19, 0x08, 0x1a, 0x16, 0x04, 0x15, 0x0f};

/// A NaN loses to a number, and -0 is less than +0. Of two NaNs the second is left.
Reg extremum(Builder& b, u8 size, bool least, Reg x, Reg y) {
  const Code pick =
      size == 8 ? (least ? Code::vminpd : Code::vmaxpd) : (least ? Code::vminps : Code::vmaxps);
  x = b.blend(size, isNan(b, size, x), y, x);
  y = b.blend(size, isNan(b, size, y), x, y);
  const Reg oneWay = b.vector(pick, x, y);
  return b.vector(least ? Code::vpor : Code::vpand, oneWay, b.vector(pick, y, x));
}

/// With AVX-512, directed rounding needs no change of MXCSR, which would stall the processor.
bool roundsByItself(const Builder& b, const ir::Mods& mods) {
  return mods.round != ir::Round::Nearest && b.hasMasks();
}

/// One vector of a float op.
struct VectorOp {
  bool flushes() const { return node.mods.has(ir::kFtz); }
  Reg flushed(Reg floats) const { return flushes() ? flushSubnormals(b, floats) : floats; }
  // Each makes MXCSR suit the op, and gives the builder.
  Builder& rounded() const { return inMode(node.mods.round); }
  Builder& exact() const { return inMode(std::nullopt); }
  Builder& inMode(std::optional<ir::Round> round) const {
    l.needFloatMode(round, flushes());
    return b;
  }
  /// Machine code has ops with kFtz among others without, and a change of MXCSR for each would
  /// cost more than flushing by hand. That serves where no rounding lifts a subnormal to a normal.
  bool prefersFlushingByHand() const { return flushes() && !l.restingFlush; }
  s64 predicate() const { return kPredicates[static_cast<u8>(node.mods.compare)]; }

  Lowering& l;
  Builder& b;
  const Node& node;
  Reg x, y, z;
  bool negated;
};
using VectorEmitter = Reg (*)(const VectorOp&);

template <Code kCode>
Reg arithmetic(const VectorOp& o) {
  return o.rounded().vector(kCode, o.x, o.y);
}

template <Code kCode>
Reg roundToIntegral(const VectorOp& o) {
  return o.exact().vectorImm(kCode, o.x, roundingImm(o.node.mods.round));
}

Reg compareSingles(const VectorOp& o) {
  if (!o.prefersFlushingByHand()) return o.exact().compareFloats(4, o.x, o.y, o.predicate());
  const Reg x = o.flushed(o.x);
  return o.b.compareFloats(4, x, o.flushed(o.y), o.predicate());
}

Reg divideSingles(const VectorOp& o) {
  const Node& dividend = o.l.graph.arg(o.node, 0);
  const bool reciprocal = dividend.isConstant() && dividend.bits == std::bit_cast<u32>(1.0F);
  if (!reciprocal || o.node.mods.round != ir::Round::Nearest || !o.prefersFlushingByHand())
    return arithmetic<Code::vdivps>(o);
  o.l.needFloatMode(o.node.mods.round, std::nullopt);
  return o.flushed(o.b.vector(Code::vdivps, o.x, o.flushed(o.y)));
}

Reg rootOfSingles(const VectorOp& o) {
  if (!o.flushes()) return o.rounded().vector(Code::vsqrtps, o.x);
  // No root is subnormal, so the mode need not change.
  o.l.needFloatMode(o.node.mods.round, std::nullopt);
  return o.b.vector(Code::vsqrtps, o.l.flush ? o.x : o.flushed(o.x));
}

/// x86 gives its second operand on a NaN or a tie, which is right if that is a normal constant.
Reg extremumOfSingles(const VectorOp& o) {
  Builder& b = o.exact();
  const Node& second = o.l.graph.arg(o.node, 1);
  const u64 exponent = second.bits >> 23 & 0xff;
  const bool least = o.node.op == Op::FMin;
  const Reg x = o.flushed(o.x);
  if (second.isConstant() && exponent != 0 && exponent != 0xff)
    return b.vector(least ? Code::vminps : Code::vmaxps, x, o.y);
  return extremum(b, 4, least, x, o.flushed(o.y));
}

/// A sum or a product that rounds by itself is a fused one with a neutral operand.
template <Code kCode>
Reg sumOrProduct(const VectorOp& o) {
  const ir::Mods& mods = o.node.mods;
  if (!roundsByItself(o.b, mods)) return arithmetic<kCode>(o);
  if (kCode != Code::vmulps)
    return fusedSingles(o.l, mods, o.y, o.b.splat(std::bit_cast<u32>(1.0F)), o.x,
                        kCode == Code::vsubps);
  return fusedSingles(o.l, mods, o.x, o.y, o.b.splat(mods.round == ir::Round::Down ? 0 : 1U << 31));
}

VectorEmitter singleEmitter(Op op) {
  switch (op) {
    case Op::Compare: return compareSingles;
    case Op::FAdd: return sumOrProduct<Code::vaddps>;
    case Op::FSub: return sumOrProduct<Code::vsubps>;
    case Op::FMul: return sumOrProduct<Code::vmulps>;
    case Op::FDiv: return divideSingles;
    case Op::FFma:
      return [](const VectorOp& o) {
        return fusedSingles(o.l, o.node.mods, o.x, o.y, o.z, o.negated);
      };
    case Op::FSqrt: return rootOfSingles;
    case Op::FRound: return roundToIntegral<Code::vroundps>;
    case Op::FNeg:
      return [](const VectorOp& o) {
        return o.b.vector(Code::vpxor, o.flushed(o.x), o.b.splat(1U << 31));
      };
    case Op::FAbs:
      return [](const VectorOp& o) {
        return o.b.vector(Code::vpand, o.flushed(o.x), o.b.splat(~0U >> 1));
      };
    case Op::FMin:
    case Op::FMax: return extremumOfSingles;
    default: return nullptr;
  }
}

/// `value`, or where `source` is a NaN, that made quiet.
Reg unlessNan(Builder& b, Reg value, Reg source) {
  const Reg quiet = b.vector(Code::vpor, source, b.splat64(semantics::kQuietBitF64));
  return b.blend(8, isNan(b, 8, source), quiet, value);
}

/// x, which must lose to a NaN in z. If either is a constant number, it cannot matter.
Reg yieldingToAddend(const VectorOp& o) {
  const auto isNumber = [&](size_t i) {
    const Node& arg = o.l.graph.arg(o.node, i);
    return arg.isConstant() && !__builtin_isnan(std::bit_cast<double>(arg.bits));
  };
  if (isNumber(0) || isNumber(2)) return o.x;
  if (!o.b.hasMasks()) return onlyWhere(o.b, 8, isNan(o.b, 8, o.z), o.x, false);
  constexpr u64 kZeroForNans = 0x88;
  const Reg result = o.b.newVector();
  o.b.emit(
      {.code = Code::FixUp, .dst = result, .src = {o.x, o.z, o.b.splat64(kZeroForNans), kNone}});
  return result;
}

template <Code kCode, u64 kMask>
Reg changeSign(const VectorOp& o) {
  Builder& b = o.exact();
  return unlessNan(b, b.vector(kCode, o.x, b.splat64(kMask)), o.x);
}

Reg extremumOfDoubles(const VectorOp& o) {
  const Reg result = extremum(o.exact(), 8, o.node.op == Op::FMin, o.x, o.y);
  return unlessNan(o.b, result, result);
}

VectorEmitter doubleEmitter(Op op) {
  switch (op) {
    case Op::Compare:
      return [](const VectorOp& o) { return o.exact().compareFloats(8, o.x, o.y, o.predicate()); };
    case Op::FAdd:
      return [](const VectorOp& o) { return o.rounded().vector(Code::vaddpd, o.y, o.x); };
    case Op::FSub:
      return [](const VectorOp& o) {
        return o.rounded().fma(8, o.y, o.b.splat64(std::bit_cast<u64>(1.0)), o.x, true);
      };
    case Op::FMul:
      return [](const VectorOp& o) { return o.rounded().vector(Code::vmulpd, o.y, o.x); };
    case Op::FDiv: return arithmetic<Code::vdivpd>;
    case Op::FFma:
      return [](const VectorOp& o) {
        return o.rounded().fma(8, o.y, yieldingToAddend(o), o.z, o.negated);
      };
    case Op::FSqrt: return [](const VectorOp& o) { return o.rounded().vector(Code::vsqrtpd, o.x); };
    case Op::FRound: return roundToIntegral<Code::vroundpd>;
    case Op::FNeg: return changeSign<Code::vpxor, u64{1} << 63>;
    case Op::FAbs: return changeSign<Code::vpand, lowBits(63)>;
    case Op::FMin:
    case Op::FMax: return extremumOfDoubles;
    default: return nullptr;
  }
}

Slice emitSingles(const SliceOp& o) {
  const ir::Mods& mods = o.node.mods;
  const Reg result =
      singleEmitter(o.node.op)({o.l, o.b, o.node, o.x.low, o.y.low, o.z.low, o.negated});
  if (!mods.has(ir::kSat)) return {result};
  o.l.needFloatMode(std::nullopt, mods.has(ir::kFtz));
  return {saturate(o.b, result)};
}

Slice emitDoubles(const SliceOp& o) {
  const VectorEmitter emit = doubleEmitter(o.node.op);
  const Slice result = eachHalf(
      [&](Reg x, Reg y, Reg z) {
        return emit({o.l, o.b, o.node, x, y, z, o.negated});
      },
      o.x, o.y, o.z);
  return o.node.cls == ir::RegClass::Pred ? Slice{narrowPredicate(o.b, result)} : result;
}

/// A float holds a sum or a product of halves closely enough that rounding twice does no harm.
template <Code kCode>
Slice emitHalves(const SliceOp& o) {
  Builder& b = o.b;
  o.l.needFloatMode(ir::Round::Nearest, std::nullopt);
  const Slice left = widen(b, Code::vcvtph2ps, o.x.low), right = widen(b, Code::vcvtph2ps, o.y.low);
  const Slice rounded = eachHalf(
      [&](Reg p, Reg q) {
        return b.vectorImm(Code::ToHalves, canonicalNans(b, b.vector(kCode, p, q)), 0);
      },
      left, right);
  return {extendWords(b, b.vector(Code::JoinHalves, rounded.low, rounded.high),
                      ir::bitsOf(o.node.mods.type), false)};
}

Emitter halfEmitter(Op op) {
  switch (op) {
    case Op::FAdd: return emitHalves<Code::vaddps>;
    case Op::FSub: return emitHalves<Code::vsubps>;
    case Op::FMul: return emitHalves<Code::vmulps>;
    default: return nullptr;
  }
}

}  // namespace

Reg fusedSingles(Lowering& l, const ir::Mods& mods, Reg a, Reg b, Reg c, bool negated) {
  const bool own = roundsByItself(l.b, mods);
  l.needFloatMode(own ? std::nullopt : std::optional(mods.round), mods.has(ir::kFtz));
  return l.b.fma(4, a, b, c, negated, own ? mods.round : ir::Round::Nearest);
}

Reg flushSubnormals(Builder& b, Reg floats) {
  const Reg tiny = compareInts(b, 4, Condition::Disjoint, floats, b.splat(0x7f800000));
  if (b.hasMasks())
    return b.blend(4, tiny, b.vector(Code::vpand, floats, b.splat(1U << 31)), floats);
  return b.vector(Code::vpandn, b.vectorImm(Code::vpsrld, tiny, 1), floats);
}

Reg saturate(Builder& b, Reg floats) {
  return b.vector(Code::vminps, b.vector(Code::vmaxps, floats, b.splat(0)),
                  b.splat(std::bit_cast<u32>(1.0F)));
}

Emitter floatEmitter(const Node& node) {
  const ir::Mods& mods = node.mods;
  if (mods.round == ir::Round::NearestAway) return nullptr;
  if (mods.type == Type::F32 && (mods.flags & ~(ir::kFtz | ir::kSat)) == 0)
    return singleEmitter(node.op) != nullptr ? emitSingles : nullptr;
  if (mods.flags != 0) return nullptr;
  if (mods.type == Type::F64) return doubleEmitter(node.op) != nullptr ? emitDoubles : nullptr;
  const bool half = mods.type == Type::F16 || mods.type == Type::F16x2;
  return half && mods.round == ir::Round::Nearest ? halfEmitter(node.op) : nullptr;
}

}  // namespace margay::jit
