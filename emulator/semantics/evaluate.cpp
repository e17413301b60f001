#include "emulator/semantics/evaluate.h"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "emulator/semantics/convert.h"
#include "emulator/semantics/float_ops.h"
#include "emulator/semantics/integer.h"
#include "emulator/semantics/special_functions.h"

namespace margay::semantics {
namespace {

using ir::AtomicOp;
using ir::Compare;
using ir::Mods;
using ir::Op;
using ir::Type;

Compare integerOrder(Type type, u64 a, u64 b) {
  a = extendBits(a, bitsOf(type), isSigned(type));
  b = extendBits(b, bitsOf(type), isSigned(type));
  if (a == b) return Compare::Eq;
  const bool less = isSigned(type) ? static_cast<s64>(a) < static_cast<s64>(b) : a < b;
  return less ? Compare::Lt : Compare::Gt;
}

/// One lane's use of a pure op.
struct Call {
  u64 mask() const { return lowBits(bitsOf(classOf(mods.type))); }

  /// Applies a function to the first two sources as integers of the op's type.
  template <class Function>
  u64 onIntegers(Function function) const {
    const auto as = [&]<class T>(T /*type*/) -> u64 {
      return static_cast<std::make_unsigned_t<T>>(function(static_cast<T>(a), static_cast<T>(b)));
    };
    if (bitsOf(mods.type) == 64) return isSigned(mods.type) ? as(s64{}) : as(u64{});
    return isSigned(mods.type) ? as(s32{}) : as(u32{});
  }

  Op op;
  const Mods& mods;
  u64 a, b, c;
};

constexpr u32 word(u64 bits) { return static_cast<u32>(bits); }

/// The functions that ops.inc names.
namespace ops {

u64 move(const Call& x) { return x.a; }
u64 select(const Call& x) { return x.a != 0 ? x.b : x.c; }
u64 bitAnd(const Call& x) { return x.a & x.b; }
u64 bitOr(const Call& x) { return x.a | x.b; }
u64 bitXor(const Call& x) { return x.a ^ x.b; }
u64 add(const Call& x) { return (x.a + x.b) & x.mask(); }
u64 subtract(const Call& x) { return (x.a - x.b) & x.mask(); }
u64 lowProduct(const Call& x) { return x.a * x.b & x.mask(); }
u64 shiftLeft(const Call& x) { return semantics::shiftLeft(x.a, word(x.b)) & x.mask(); }
u64 countOnes(const Call& x) { return static_cast<u64>(std::popcount(x.a & x.mask())); }
u64 permute(const Call& x) { return semantics::permute(word(x.a), word(x.b), word(x.c)); }
u64 pack(const Call& x) { return x.a | x.b << 32; }
u64 convert(const Call& x) { return semantics::convert(x.mods, x.a); }

u64 compare(const Call& x) {
  const Type type = x.mods.type;
  const Compare outcome =
      isFloat(type) ? floatOrder(x.mods, x.a, x.b) : integerOrder(type, x.a, x.b);
  return u64{(static_cast<u8>(x.mods.compare) & static_cast<u8>(outcome)) != 0};
}
u64 highProduct(const Call& x) {
  return x.onIntegers([](auto a, auto b) { return mulHi(a, b); });
}
u64 quotient(const Call& x) {
  return x.onIntegers([](auto a, auto b) { return divide(a, b); });
}
u64 remainder(const Call& x) {
  return x.onIntegers([](auto a, auto b) { return semantics::remainder(a, b); });
}
u64 minimum(const Call& x) {
  return x.onIntegers([](auto a, auto b) { return std::min(a, b); });
}
u64 maximum(const Call& x) {
  return x.onIntegers([](auto a, auto b) { return std::max(a, b); });
}
u64 shiftRight(const Call& x) {
  return x.onIntegers([&](auto a, auto) { return semantics::shiftRight(a, word(x.b)); });
}
u64 reverseBits(const Call& x) {
  return x.onIntegers([](auto a, auto) { return semantics::reverseBits(a); });
}
u64 countLeadingZeros(const Call& x) {
  return bitsOf(x.mods.type) - static_cast<u64>(std::bit_width(x.a & x.mask()));
}
u64 nthSetBit(const Call& x) {
  return semantics::nthSetBit(word(x.a), word(x.b), static_cast<s32>(x.c));
}
u64 extend(const Call& x) {
  return extendBits(x.a, bitsOf(x.mods.from), isSigned(x.mods.from)) & x.mask();
}
u64 floatArithmetic(const Call& x) {
  return semantics::floatArithmetic(x.op, x.mods, x.a, x.b, x.c);
}
u64 approximate(const Call& x) {
  using Host = special::PortableHost;
  u32 lanes[Host::kLanes];
  std::ranges::fill(lanes, static_cast<u32>(x.a));
  special::lanesFunction<Host, Host::kLanes>(x.mods.as<ir::Approximation>())(lanes);
  return lanes[0];
}

}  // namespace ops

/// Global memory has adders of its own. They flush F32 subnormals, and pass an F64 NaN through
/// without making it quiet, the new operand's first. In shared memory the addition is an ordinary
/// one in a loop, so nothing is flushed, and of two F64 NaNs the one in memory wins.
u64 atomicFloatAdd(const Mods& mods, u64 old, u64 a) {
  Mods add{.type = mods.type};
  if (mods.space == ir::Space::Shared) return floatArithmetic(Op::FAdd, add, a, old, 0);
  if (mods.type == Type::F64 && kF64.isNan(a)) return a;
  if (mods.type == Type::F64 && kF64.isNan(old)) return old;
  if (mods.type == Type::F32 && !mods.has(ir::kNoFlush)) add.flags = ir::kFtz;
  return floatArithmetic(Op::FAdd, add, old, a, 0);
}

u64 atomicExtremum(Type type, bool least, u64 old, u64 a) {
  if (isFloat(type)) return floatArithmetic(least ? Op::FMin : Op::FMax, {.type = type}, old, a, 0);
  return (integerOrder(type, old, a) == Compare::Lt) == least ? old : a;
}

}  // namespace

u64 evaluate(Op op, const Mods& mods, u64 a, u64 b, u64 c) {
  switch (op) {
#define MARGAY_PURE_OP(name, traits, types, result, sources, function) \
  case Op::name:                                                       \
    return ops::function({op, mods, a, b, c});
#define MARGAY_OP(...)
#include "emulator/ir/ops.inc"
    default: throw std::logic_error(std::string(info(op).name) + " is not a pure op");
  }
}

u64 combine(const Mods& mods, u64 old, u64 a, u64 b) {
  const u64 mask = lowBits(bitsOf(mods.type));
  old &= mask;
  a &= mask;
  switch (mods.as<AtomicOp>()) {
    case AtomicOp::Add: return isFloat(mods.type) ? atomicFloatAdd(mods, old, a) : (old + a) & mask;
    case AtomicOp::Min: return atomicExtremum(mods.type, true, old, a);
    case AtomicOp::Max: return atomicExtremum(mods.type, false, old, a);
    case AtomicOp::And: return old & a;
    case AtomicOp::Or: return old | a;
    case AtomicOp::Xor: return old ^ a;
    case AtomicOp::Inc: return old >= a ? 0 : old + 1;
    case AtomicOp::Dec: return old == 0 || old > a ? a : old - 1;
    case AtomicOp::Exchange: return a;
    case AtomicOp::Cas: return old == a ? b & mask : old;
  }
  throw std::logic_error("unknown atomic operation");
}

}  // namespace margay::semantics
