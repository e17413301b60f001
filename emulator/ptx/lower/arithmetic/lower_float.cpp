// Float arithmetic in every precision, and the approximate functions.
#include <cmath>

#include "emulator/ptx/lower/arithmetic/lowering.h"
#include "emulator/ptx/lower/function_state.h"
#include "emulator/recipes/approximate.h"
#include "emulator/recipes/bits.h"
#include "emulator/recipes/floats.h"
#include "emulator/semantics/float_format.h"

namespace margay::ptx::arithmetic {
namespace {

using ir::Mods;
using ir::Op;
using ir::Round;

constexpr TypeSet kOperandTypes = kFloats | kHalves | TypeSet{Type::F32x2};

/// The half types round only to nearest.
std::optional<Round> takeRounding(Context& context, Type type) {
  if (!kHalves.contains(type)) return context.take(kRoundings);
  return context.take("rn") ? std::optional(Round::Nearest) : std::nullopt;
}

Round requireRounding(Context& context, Type type, bool optional, std::string_view what) {
  const std::optional<Round> round = takeRounding(context, type);
  if (!round && !optional) context.failMissing(what);
  return round.value_or(Round::Nearest);
}

u16 takeFlushAndSaturate(Context& context, Type type) {
  if (type == Type::F32x2) return takeFlag(context, "ftz", ir::kFtz);
  if (!TypeSet{Type::F32, Type::F16, Type::F16x2}.contains(type)) return 0;
  return takeFlush(context, type) | takeFlag(context, "sat", ir::kSat);
}

/// Applies `function` to a scalar, or to each half of a pair.
template <class Function>
Expr eachElement(ir::Type type, Function function) {
  if (!semantics::isPair(type)) return function([](const Expr& scalar) { return scalar; });
  const Expr low = function([](const Expr& pair) { return recipes::halfOf(pair, 0); });
  const Expr high = function([](const Expr& pair) { return recipes::halfOf(pair, 1); });
  return recipes::packElements(low, high, 16);
}

void writeBinary(Context& context, Type type, Op op, const Mods& mods) {
  const Expr a = source(context, 1, type);
  result(context, type, a.apply(op, {source(context, 2, type)}, mods));
}

/// The operands of an op with `.f32x2`. One that may fuse stays whole for fuseMultiplyAdds.
void writeSinglePairs(Context& context, Op op, Mods mods, size_t count) {
  ir::Builder& builder = context.builder();
  std::vector<ir::Operand> pairs;
  for (size_t i = 1; i <= count; ++i) {
    pairs.push_back(context.read(i, Type::F32x2));
    if (!pairs.back().isReg) context.failExpected(context.operand(i), "a register");
  }
  mods.type = kFusablePair;
  context.write(0, Type::F32x2,
                mods.has(ir::kMayFuse)
                    ? builder.value(op, mods, {pairs[0], pairs[1]})
                    : recipes::onSinglePairs(builder, op, mods, pairs).operand());
}

/// The form whose first sources are halves, and whose last source and result are F32. Returns false
/// if the instruction is not of that form.
bool lowerMixed(Context& context, Op op, Type type) {
  if (type != Type::F32 || op == Op::FMul || !context.peekType()) return false;
  const Type half = context.takeType({Type::F16, Type::BF16});
  const Mods mods{.round = requireRounding(context, type, op != Op::FFma, "a rounding mode"),
                  .flags = takeFlag(context, "sat", ir::kSat)};
  const auto widened = [&](size_t index) {
    return recipes::convertNumber(source(context, index, half), ir::Type::F32);
  };
  const Expr a = widened(1);
  result(context, type,
         op == Op::FFma ? a.apply(op, {widened(2), source(context, 3, type)}, mods)
                        : a.apply(op, {source(context, 2, type)}, mods));
  return true;
}

void lowerFusable(Context& context, Op op) {
  const Type type = context.takeType(kOperandTypes);
  if (lowerMixed(context, op, type)) return;
  const std::optional<Round> round = takeRounding(context, type);
  Mods mods{.round = round.value_or(Round::Nearest), .flags = takeFlushAndSaturate(context, type)};
  if (!round) mods.flags |= fusionHint(context, ir::kMayFuse);
  if (type == Type::F32x2) return writeSinglePairs(context, op, mods, 2);
  writeBinary(context, type, op, mods);
}

/// `.oob` gives +0 where a factor is the NaN that a tensor copy writes for an element out of
/// bounds.
Expr zeroOutOfBounds(const Expr& value, const Expr& a, const Expr& b) {
  constexpr u32 kOutOfBoundsNan = 0x7ff7;
  return eachElement(value.type(), [&](auto element) {
    const auto marked = [&](const Expr& x) {
      return equal(element(x).asUnsigned() & lowBits(15), kOutOfBoundsNan);
    };
    return (~(marked(a) | marked(b))).select(element(value), 0);
  });
}

void writeFma(Context& context, Type type, bool roundingOptional) {
  if ((type == Type::BF16 || type == Type::BF16x2) && !context.takeAny({"rz", "rm", "rp"}).empty())
    context.unsupported();
  Mods mods{.round = requireRounding(context, type, roundingOptional, "a rounding mode"),
            .flags = takeFlushAndSaturate(context, type)};
  if (type == Type::F32x2) return writeSinglePairs(context, Op::FFma, mods, 3);
  const bool half = kHalves.contains(type);
  if (half && !mods.has(ir::kSat)) mods.flags |= takeFlag(context, "relu", ir::kRelu);
  const Expr a = source(context, 1, type), b = source(context, 2, type);
  const Expr value = a.apply(Op::FFma, {b, source(context, 3, type)}, mods);
  const bool outOfBounds = half && !mods.has(ir::kFtz) && context.take("oob");
  result(context, type, outOfBounds ? zeroOutOfBounds(value, a, b) : value);
}

void lowerFma(Context& context) {
  const Type type = context.takeType(kOperandTypes);
  if (!lowerMixed(context, Op::FFma, type)) writeFma(context, type, false);
}

void lowerSignChange(Context& context, Op op) {
  const Type type = context.takeType(kFloats | kHalves);
  result(context, type,
         source(context, 1, type).apply(op, {}, {.flags = takeFlush(context, type)}));
}

void writeExtremumOfThree(Context& context, Op op, const Mods& mods) {
  if (context.target().architecture < 100 || context.target().version < 88)
    context.fail(context.operand(3),
                 "a third source needs .version 8.8 and .target sm_100 or later");
  const bool magnitudes = context.take("abs");
  const auto read = [&](size_t index) {
    const Expr value = source(context, index, Type::F32);
    return magnitudes ? abs(value) : value;
  };
  const Expr a = read(1), first = a.apply(op, {read(2)}, mods);
  result(context, Type::F32, first.apply(op, {read(3)}, mods));
}

void lowerExtremum(Context& context, Op op) {
  const Type type = context.takeType(kFloats | kHalves);
  Mods mods{.flags = takeFlush(context, type)};
  if (type != Type::F64) {
    mods.flags |= takeFlag(context, "NaN", ir::kPropagateNan);
    if (type == Type::F32 && context.operandCount() > 3)
      return writeExtremumOfThree(context, op, mods);
    mods.flags |= takeFlag(context, "xorsign", ir::kXorSignAbs);
    if (mods.has(ir::kXorSignAbs)) context.require("abs");
  }
  writeBinary(context, type, op, mods);
}

/// The modifiers of a correctly rounded division or square root.
Mods takeRounded(Context& context, Type type) {
  const std::string_view what =
      type == Type::F32 ? ".approx or a rounding mode" : "a rounding mode";
  return {
      .round = requireRounding(context, type, false, what),
      .flags = static_cast<u16>(takeFlush(context, type) | fusionHint(context, ir::kSubroutine))};
}

/// Unless it builds for debugging, ptxas computes the function of an F32 constant itself, and
/// rounds it correctly. Operands and results that are not normal numbers are the same either way.
std::optional<Expr> folded(Context& context, size_t index, Type type, double (*exact)(double)) {
  if (type != Type::F32 || context.target().debug) return std::nullopt;
  const Operand* literal = context.function().constants().literalOf(context.operand(index));
  if (literal == nullptr) return std::nullopt;
  const Expr known(context.builder(), ir::Type::F32,
                   context.read(*literal, literal->literal.isFloat() ? type : Type::B32));
  const auto operand = std::bit_cast<float>(static_cast<u32>(known.operand().bits));
  const auto value = static_cast<float>(exact(operand));
  if (!std::isnormal(operand) || !std::isnormal(value)) return std::nullopt;
  return known.like(double{value});
}

double reciprocal(double a) { return 1 / a; }

/// Lowers an approximate form. `recipe` takes a scalar.
template <class Recipe>
void writeApproximate(Context& context, Type type, double (*exact)(double), Recipe recipe) {
  if (!context.take("approx")) context.failMissing(".approx");
  const Expr a = source(context, 1, type);
  if (const auto known = exact != nullptr ? folded(context, 1, type, exact) : std::nullopt)
    return result(context, type, *known);
  result(context, type, eachElement(a.type(), [&](auto element) { return recipe(element(a)); }));
}

void lowerRcp(Context& context) {
  const Type type = context.takeType(kFloats);
  if (!context.has("approx")) {
    if (type == Type::F64) context.take("ftz");  // ptxas allows it, to no effect.
    const Expr a = source(context, 1, type);
    return result(context, type, a.like(1.0).apply(Op::FDiv, {a}, takeRounded(context, type)));
  }
  if (type == Type::F64) context.require("ftz");
  const bool ftz = type == Type::F64 || takeFlush(context, type) != 0;
  writeApproximate(context, type, reciprocal,
                   [&](const Expr& a) { return recipes::approximateReciprocal(a, ftz); });
}

void lowerSqrt(Context& context) {
  const Type type = context.takeType(kFloats);
  if (type != Type::F32 || !context.has("approx")) {
    const Expr a = source(context, 1, type);
    return result(context, type, a.apply(Op::FSqrt, {}, takeRounded(context, type)));
  }
  const bool ftz = takeFlush(context, type) != 0;
  writeApproximate(context, type, ::sqrt,
                   [&](const Expr& a) { return recipes::approximateSqrt(a, ftz); });
}

void lowerRsqrt(Context& context) {
  const Type type = context.takeType(kFloats);
  const bool ftz = takeFlush(context, type) != 0 || context.take("ftz");
  constexpr auto kExact = [](double a) { return 1 / std::sqrt(a); };
  writeApproximate(context, type, kExact,
                   [&](const Expr& a) { return recipes::approximateRsqrt(a, ftz); });
}

void lowerLg2(Context& context) {
  const Type type = context.takeType({Type::F32});
  const bool ftz = takeFlush(context, type) != 0;
  writeApproximate(context, type, ::log2,
                   [&](const Expr& a) { return recipes::approximateLog2(a, ftz); });
}

/// BF16 always flushes, and says so; F16 never does.
void lowerEx2(Context& context) {
  const Type type = context.takeType(kHalves | TypeSet{Type::F32});
  if (type == Type::BF16 || type == Type::BF16x2) context.require("ftz");
  const bool ftz = type == Type::F32 && takeFlush(context, type) != 0;
  writeApproximate(context, type, ::exp2,
                   [&](const Expr& a) { return recipes::approximateExp2(a, ftz); });
}

/// A subnormal angle is zero with or without `.ftz`. With `.2pi` it is already in turns.
template <Expr (*kRecipe)(const Expr&), double (*kExact)(double)>
void lowerCircular(Context& context) {
  if (context.take("2pi")) {
    context.require("ftz");
    return writeApproximate(context, context.takeType({Type::F32}), nullptr, kRecipe);
  }
  context.take("ftz");
  writeApproximate(context, context.takeType({Type::F32}), kExact,
                   [](const Expr& a) { return kRecipe(recipes::turnsOf(a)); });
}

void lowerTanh(Context& context) {
  writeApproximate(context, context.takeType(kHalves | TypeSet{Type::F32}), nullptr,
                   recipes::approximateTanh);
}

void lowerCopysign(Context& context) {
  const Type type = context.takeType(kFloats);
  const Expr sign = source(context, 1, type);
  result(context, type, recipes::copySign(sign, source(context, 2, type)));
}

void lowerTestp(Context& context) {
  using recipes::FloatClass;
  constexpr Choice<FloatClass> kClasses[] = {
      {"finite", FloatClass::Finite}, {"infinite", FloatClass::Infinite},
      {"number", FloatClass::Number}, {"notanumber", FloatClass::NotANumber},
      {"normal", FloatClass::Normal}, {"subnormal", FloatClass::Subnormal}};
  const FloatClass which = context.require(kClasses, "a property to test, such as .finite");
  const Type type = context.takeType(kFloats);
  result(context, Type::Pred, recipes::isOfClass(source(context, 1, type), which));
}

constexpr Opcode kOpcodes[] = {
    {"copysign", lowerCopysign}, {"cos", lowerCircular<recipes::approximateCosine, ::cos>},
    {"ex2", lowerEx2},           {"fma", lowerFma},
    {"lg2", lowerLg2},           {"rcp", lowerRcp},
    {"rsqrt", lowerRsqrt},       {"sin", lowerCircular<recipes::approximateSine, ::sin>},
    {"sqrt", lowerSqrt},         {"tanh", lowerTanh},
    {"testp", lowerTestp},
};

}  // namespace

void lowerFloatAdd(Context& context) { lowerFusable(context, Op::FAdd); }
void lowerFloatSub(Context& context) { lowerFusable(context, Op::FSub); }
void lowerFloatMul(Context& context) { lowerFusable(context, Op::FMul); }
void lowerFloatAbs(Context& context) { lowerSignChange(context, Op::FAbs); }
void lowerFloatNeg(Context& context) { lowerSignChange(context, Op::FNeg); }
void lowerFloatMin(Context& context) { lowerExtremum(context, Op::FMin); }
void lowerFloatMax(Context& context) { lowerExtremum(context, Op::FMax); }

void lowerFloatMad(Context& context) {
  const Type type = context.takeType(kFloats);
  const Target& target = context.target();
  const bool oldF32 = type == Type::F32 && (target.version < 32 || target.architecture < 20);
  writeFma(context, type, oldF32);
}

void lowerFloatDiv(Context& context) {
  const Type type = context.takeType(kFloats);
  const bool fullRange = type == Type::F32 && context.take("full");
  if (!fullRange && !(type == Type::F32 && context.take("approx"))) {
    return writeBinary(context, type, Op::FDiv, takeRounded(context, type));
  }
  const u16 flush = takeFlush(context, type);
  const Expr a = source(context, 1, type), b = source(context, 2, type);
  const std::optional<Expr> known = folded(context, 2, type, reciprocal);
  const auto [dividend, factor] = known ? recipes::QuotientFactors{a, *known}
                                        : recipes::approximateQuotient(a, b, flush != 0, fullRange);
  const Mods mods{.flags = static_cast<u16>(flush | fusionHint(context, ir::kMayFuse))};
  result(context, type, dividend.apply(Op::FMul, {factor}, mods));
}

std::span<const Opcode> floatOpcodes() { return kOpcodes; }

}  // namespace margay::ptx::arithmetic
