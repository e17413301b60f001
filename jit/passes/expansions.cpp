#include "jit/passes/expansions.h"

#include "emulator/recipes/expr.h"

namespace margay::jit {
namespace {

using ir::Mods;
using ir::Op;
using ir::Round;
using ir::Type;
using ir::recipes::Expr;

bool isHalf(Type type) { return type == Type::F16 || type == Type::BF16; }

/// Each word goes into the fraction of a large power of two. Only the last addition rounds.
Expr longToDouble(const Expr& x, Round round) {
  const bool isSigned = ir::isSigned(x.type());
  const Expr bits = x.asUnsigned();
  const Expr high = (bits >> 32) ^ (std::bit_cast<u64>(0x1p84) | (isSigned ? 1U << 31 : 0));
  const Expr low = (bits & lowBits(32)) | std::bit_cast<u64>(0x1p52);
  const Expr sum = (high.as(Type::F64) + -(0x1p84 + 0x1p52 + (isSigned ? 0x1p63 : 0)))
                       .apply(Op::FAdd, {low}, {.round = round});
  return round == Round::Down ? equal(bits, 0).select(sum.like(0), sum) : sum;
}

/// The bits that a double cannot hold become one sticky bit, so that there is only one rounding.
Expr longToSingle(const Expr& x, Round round) {
  constexpr u64 kLost = lowBits(11), kExact = u64{1} << 53;
  const Expr bits = x.asUnsigned();
  const Expr fits = ir::isSigned(x.type()) ? bits + kExact < 2 * kExact : bits < kExact;
  const Expr sticky = (bits | ((bits & kLost) + kLost)) & ~kLost;
  return longToDouble(fits.select(x, sticky), Round::Nearest).convert(Type::F32, round);
}

Expr doubleToLong(const Expr& x, Type type, Round round) {
  const bool isSigned = ir::isSigned(type);
  const Expr whole = x.apply(Op::FRound, {}, {.round = round});
  const Expr high = (whole * 0x1p-32).apply(Op::FRound, {}, {.round = Round::Down});
  const Expr low = fma(x.like(-0x1p32), high, whole).convert(Type::U32, Round::Zero);
  const Expr top = high.convert(isSigned ? Type::S32 : Type::U32, Round::Zero);
  Expr result = (top.asUnsigned().to(Type::U64) << 32) | low.to(Type::U64);
  const u64 sign = u64{1} << 63;
  result = (whole >= (isSigned ? 0x1p63 : 0x1p64))
               .select(result.like(isSigned ? ~sign : ~u64{0}), result);
  result = (whole < (isSigned ? -0x1p63 : 0.0)).select(result.like(isSigned ? sign : 0), result);
  return x.compare(ir::Compare::Num, x).select(result, sign);
}

Expr singleToNarrow(const Expr& x, const Mods& mods) {
  const u64 most = lowBits(ir::bitsOf(mods.type) - (ir::isSigned(mods.type) ? 1 : 0));
  return max(min(x.convert(Type::S32, mods.round, mods.flags), most),
             ir::isSigned(mods.type) ? ~most : 0);
}

std::optional<Expr> conversion(const Expr& x, const Mods& mods) {
  const Type to = mods.type, from = mods.from;
  if (mods.round == Round::NearestAway) return std::nullopt;
  if (!ir::isFloat(from)) {
    if ((mods.flags & ~ir::kFtz) != 0) return std::nullopt;
    if (ir::bitsOf(from) == 64 && to == Type::F64) return longToDouble(x, mods.round);
    if (ir::bitsOf(from) == 64 && to == Type::F32) return longToSingle(x, mods.round);
    // Whatever a float cannot hold exactly is far beyond the largest half.
    if (ir::bitsOf(from) <= 32 && to == Type::F16)
      return x.convert(Type::F32).convert(to, mods.round);
    return std::nullopt;
  }
  if (ir::isFloat(to) || (mods.flags & ~(ir::kFtz | ir::kSat)) != 0) return std::nullopt;
  if (from == Type::F64 && ir::bitsOf(to) == 64) return doubleToLong(x, to, mods.round);
  if (isHalf(from) && mods.flags == 0) return x.convert(Type::F32).convert(to, mods.round);
  if (from != Type::F32 || ir::bitsOf(to) == 32) return std::nullopt;
  if (ir::bitsOf(to) < 32) return singleToNarrow(x, mods);
  return doubleToLong(x.convert(Type::F64, Round::Nearest, mods.flags & ir::kFtz), to, mods.round);
}

/// Rounded to odd, a float keeps enough to be rounded again to a narrower type.
Expr fmaToOdd(std::span<const Expr> x) {
  const Expr down = x[0].apply(Op::FFma, {x[1], x[2]}, {.round = Round::Down});
  const Expr up = x[0].apply(Op::FFma, {x[1], x[2]}, {.round = Round::Up});
  return equal(down.asUnsigned() & 1, 0).select(up, down);
}

/// One element of an op on 16-bit floats, computed as a float.
Expr halfElement(Op op, const Mods& mods, Type element, std::span<const Expr> sources, u32 shift) {
  std::vector<Expr> x;
  for (const Expr& source : sources)
    x.push_back((source.asUnsigned() >> shift).as(element).convert(Type::F32));
  if (op == Op::Compare) return x[0].compare(mods.compare, x[1]);
  Expr result = op == Op::FFma  ? fmaToOdd(x)
                : x.size() == 2 ? x[0].apply(op, {x[1]})
                                : x[0].apply(op, {}, {.round = mods.round});
  if (mods.has(ir::kSat)) result = result.convert(Type::F32, Round::Nearest, ir::kSat);
  return result.convert(element).asUnsigned() << shift;
}

std::optional<Expr> halfArithmetic(Op op, const Mods& mods, std::span<const Expr> sources) {
  const Type element = mods.type == Type::F16x2    ? Type::F16
                       : mods.type == Type::BF16x2 ? Type::BF16
                                                   : mods.type;
  const bool computes = op == Op::Compare || (op >= Op::FAdd && op <= Op::FRound);
  const bool rounds = mods.round == Round::Nearest || op == Op::FRound;
  if (!isHalf(element) || !computes || !rounds || (mods.flags & ~ir::kSat) != 0 || op == Op::FDiv ||
      op == Op::FSqrt) {
    return std::nullopt;
  }
  const Expr low = halfElement(op, mods, element, sources, 0);
  return element == mods.type ? low : low | halfElement(op, mods, element, sources, 16);
}

}  // namespace

std::optional<ir::Operand> expand(ir::Builder& builder, Op op, const Mods& mods,
                                  std::span<const ir::Operand> sources) {
  std::vector<Expr> values;
  for (const ir::Operand& source : sources)
    values.emplace_back(builder, op == Op::Convert ? mods.from : mods.type, source);
  const std::optional<Expr> result =
      op == Op::Convert ? conversion(values[0], mods) : halfArithmetic(op, mods, values);
  return result ? std::optional(result->operand()) : std::nullopt;
}

}  // namespace margay::jit
