// Integer arithmetic, carry chains included.
#include "emulator/ptx/lower/arithmetic/lowering.h"
#include "emulator/ptx/lower/function_state.h"
#include "emulator/recipes/bits.h"
#include "emulator/recipes/integer.h"

namespace margay::ptx::arithmetic {
namespace {

using ir::Op;

constexpr TypeSet kPairs{Type::U16x2, Type::S16x2}, kQuads{Type::U8x4, Type::S8x4};
constexpr TypeSet kPacked = kPairs | kQuads, kSignedPacked{Type::S16x2, Type::S8x4};

enum class Part : u8 { Low, High, Wide };
constexpr Choice<Part> kParts[] = {{"lo", Part::Low}, {"hi", Part::High}, {"wide", Part::Wide}};
constexpr Choice<bool> kHighs[] = {{"lo", false}, {"hi", true}};

u32 elementBitsOf(Type packed) { return kPairs.contains(packed) ? 16 : 8; }

/// Applies `function` to `a` and `b`, or to each of their elements if `type` is packed.
template <class Function>
void writeElementwise(Context& context, Type type, const Expr& a, const Expr& b,
                      Function function) {
  if (!kPacked.contains(type)) return result(context, type, function(a, b));
  const ir::Type word = kSignedPacked.contains(type) ? ir::Type::S32 : ir::Type::U32;
  const u32 bits = elementBitsOf(type);
  Expr packed = a.like(0);
  for (u32 i = 0; i < 32 / bits; ++i) {
    const Expr x = recipes::extractElement(a.as(word), i, bits);
    const Expr element = function(x, recipes::extractElement(b.as(word), i, bits));
    packed = packed | (element & lowBits(bits)) << i * bits;
  }
  result(context, type, packed);
}

template <class Function>
void lowerElementwise(Context& context, Type type, Function function) {
  const Expr a = source(context, 1, type);
  writeElementwise(context, type, a, source(context, 2, type), function);
}

/// How an instruction uses the carry flag.
struct CarryUse {
  std::optional<Expr> in;
  bool out = false;

  bool any() const { return in || out; }
};

CarryUse takeCarryUse(Context& context) {
  CarryUse use{.out = context.take("cc")};
  if (context.opcode().ends_with('c'))
    use.in = Expr(context.builder(), ir::Type::Pred, context.carry());
  return use;
}

/// `a + b` or `a - b`, which sets the flag if it should.
Expr chain(Context& context, const CarryUse& use, Op op, const Expr& a, const Expr& b) {
  const bool add = op == Op::Add;
  const Expr value = (add ? recipes::addWithCarry : recipes::subtractWithCarry)(a, b, use.in);
  if (use.out) {
    const Expr out =
        add ? recipes::carryOfAdd(a, value, use.in) : recipes::carryOfSubtract(a, b, use.in);
    context.builder().assign(context.carry(), out.operand());
  }
  return value;
}

template <Op kOp>
void lowerSum(Context& context) {
  if (kOp == Op::Add) context.function().origin().kind = ir::InstructionKind::Addition;
  const CarryUse use = takeCarryUse(context);
  const TypeSet packed = kOp == Op::Add ? kPacked : kQuads;
  const Type type = context.takeType(use.out  ? kLongIntegers
                                     : use.in ? kIntegers
                                              : kIntegers | packed);
  const bool unsignedSum = type == Type::U32 && kOp == Op::Add && !use.in;
  const bool sat = (type == Type::S32 || unsignedSum || packed.contains(type)) && !use.out &&
                   context.take("sat");
  lowerElementwise(context, type, [&](const Expr& a, const Expr& b) {
    if (!sat) return chain(context, use, kOp, a, b);
    if (unsignedSum) return min(a, ~b) + b;
    if (packed.contains(type)) {
      return recipes::saturate(a.apply(kOp, {b}).asSigned(), elementBitsOf(type),
                               kSignedPacked.contains(type));
    }
    return (kOp == Op::Add ? recipes::addSaturating : recipes::subtractSaturating)(a, b, use.in);
  });
}

/// Some part of the product of operands 1 and 2.
struct Product {
  Type type;
  Part part;
  Expr value;
};

Product takeProduct(Context& context, bool carries) {
  const Part part = context.require(kParts, carries ? ".lo or .hi" : ".lo, .hi or .wide");
  if (carries && part == Part::Wide) context.failMissing(".lo or .hi");
  const TypeSet widening = kWords | TypeSet{Type::U16, Type::S16};
  const Type type = context.takeType(carries              ? kLongIntegers
                                     : part == Part::Wide ? widening
                                                          : kIntegers);
  const Expr a = source(context, 1, type), b = source(context, 2, type);
  if (part == Part::Low) return {type, part, a * b};
  if (bitsOf(type) == 16) {
    if (part == Part::High) return {type, part, a * b >> 16};
    return {isSigned(type) ? Type::S32 : Type::U32, part, a * b};
  }
  if (part == Part::High) return {type, part, a.apply(Op::MulHi, {b})};
  const Type wide = isSigned(type) ? Type::S64 : Type::U64;
  const Expr first = a.to(irType(wide));
  return {wide, part, first * b.to(irType(wide))};
}

void lowerMul(Context& context) {
  const Product product = takeProduct(context, false);
  result(context, product.type, product.value);
}

/// Adds operand 3. Only the high part of a signed word's product can saturate.
void accumulate(Context& context, const Product& product, const CarryUse& use = {}) {
  const Expr c = source(context, 3, product.type);
  if (product.part == Part::High && product.type == Type::S32 && !use.any() &&
      context.take("sat")) {
    return result(context, product.type, recipes::addSaturating(product.value, c, std::nullopt));
  }
  result(context, product.type, chain(context, use, Op::Add, product.value, c));
}

void lowerMad(Context& context) {
  const CarryUse use = takeCarryUse(context);
  if (use.any() && (context.has("u16") || context.has("s16") || context.has("sat")))
    context.unsupported();
  accumulate(context, takeProduct(context, use.any()), use);
}

Product takeProduct24(Context& context) {
  const bool high = context.require(kHighs, ".lo or .hi");
  const Type type = context.takeType(kWords);
  const Expr a = source(context, 1, type), b = source(context, 2, type);
  return {type, high ? Part::High : Part::Low, recipes::multiply24(a, b, high)};
}

void lowerMul24(Context& context) {
  const Product product = takeProduct24(context);
  result(context, product.type, product.value);
}

void lowerMad24(Context& context) { accumulate(context, takeProduct24(context)); }

void lowerSad(Context& context) {
  const Type type = context.takeType(kIntegers);
  const Expr a = source(context, 1, type), b = source(context, 2, type);
  const Expr c = source(context, 3, type);
  result(context, type, recipes::absoluteDifference(a, b) + c);
}

template <Op kOp>
void lowerDivision(Context& context) {
  const Type type = context.takeType(kIntegers);
  const ir::Mods mods{.flags = bitsOf(type) == 64 ? fusionHint(context, ir::kSubroutine) : u16{0}};
  const Expr a = source(context, 1, type);
  result(context, type, a.apply(kOp, {source(context, 2, type)}, mods));
}

template <bool kAbsolute>
void lowerSignChange(Context& context) {
  const TypeSet scalars{Type::S16, Type::S32, Type::S64};
  const Type type = context.takeType(kAbsolute ? scalars : scalars | TypeSet{Type::S8x4});
  const Expr a = source(context, 1, type);
  writeElementwise(context, type, a, a.like(0),
                   [](const Expr& x, const Expr&) { return kAbsolute ? abs(x) : -x; });
}

template <Op kOp>
void lowerExtremum(Context& context) {
  const Type type = context.takeType(kIntegers | kPacked);
  const bool relu = (type == Type::S32 || kSignedPacked.contains(type)) && context.take("relu");
  lowerElementwise(context, type, [relu](const Expr& a, const Expr& b) {
    const Expr chosen = a.apply(kOp, {b});
    return relu ? max(chosen, 0) : chosen;
  });
}

template <u32 kCount>
void lowerDotProduct(Context& context) {
  const bool high = kCount == 2 && context.require(kHighs, ".lo or .hi");
  const Type aType = context.takeType(kWords), bType = context.takeType(kWords);
  const Type type = aType == Type::U32 && bType == Type::U32 ? Type::U32 : Type::S32;
  const Expr a = source(context, 1, aType), b = source(context, 2, bType);
  result(context, type, recipes::dotProduct(a, b, source(context, 3, type), kCount, high ? 2 : 0));
}

void lowerCarrylessMad(Context& context) {
  const bool high = context.require(kHighs, ".lo or .hi");
  const Type type = context.takeType({Type::U64});
  const Expr a = source(context, 1, type), b = source(context, 2, type);
  const Expr c = source(context, 3, type);
  result(context, type, recipes::carrylessProduct(a, b, high) ^ c);
}

constexpr Opcode kOpcodes[] = {
    {"abs", byType<lowerSignChange<true>, lowerFloatAbs>},
    {"add", byType<lowerSum<Op::Add>, lowerFloatAdd>},
    {"addc", lowerSum<Op::Add>},
    {"clmad", lowerCarrylessMad},
    {"div", byType<lowerDivision<Op::Div>, lowerFloatDiv>},
    {"dp2a", lowerDotProduct<2>},
    {"dp4a", lowerDotProduct<4>},
    {"mad", byType<lowerMad, lowerFloatMad>},
    {"mad24", lowerMad24},
    {"madc", lowerMad},
    {"max", byType<lowerExtremum<Op::Max>, lowerFloatMax>},
    {"min", byType<lowerExtremum<Op::Min>, lowerFloatMin>},
    {"mul", byType<lowerMul, lowerFloatMul>},
    {"mul24", lowerMul24},
    {"neg", byType<lowerSignChange<false>, lowerFloatNeg>},
    {"rem", lowerDivision<Op::Rem>},
    {"sad", lowerSad},
    {"sub", byType<lowerSum<Op::Sub>, lowerFloatSub>},
    {"subc", lowerSum<Op::Sub>},
};

}  // namespace

std::span<const Opcode> integerOpcodes() { return kOpcodes; }

}  // namespace margay::ptx::arithmetic
