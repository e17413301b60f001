// The instructions that compare, into predicates or registers.
#include "emulator/sass/lower/volta/comparisons.h"

#include "emulator/recipes/floats.h"
#include "emulator/sass/lower/modifiers.h"
#include "emulator/sass/lower/opcodes.h"
#include "emulator/semantics/float_format.h"

namespace margay::sass {
namespace {

namespace recipes = ir::recipes;
using ir::Compare;
using ir::Op;

/// With .EX these are high words, and where they are equal the low words have decided.
void lowerIntegerTest(Context& context) {
  static constexpr Choice<Type> kTypes[] = {
      {"U32", Type::U32}, {"S32", Type::S32}, {"U64", Type::U64}, {"S64", Type::S64}};
  const Compare how = context.require(kComparisons);
  const Type type = context.take(kTypes).value_or(Type::S32);
  const Operand results[] = {context.next(), context.next()};
  const Expr a = context.source(type), b = context.source(type);
  const Combiner combine(context);
  Expr outcome = a.compare(how, b);
  if (context.take("EX")) {
    Expr low = context.read(context.nextPredicate(), Type::Pred);
    if (how == Compare::Never || how == Compare::Always) low = outcome;
    outcome = how == Compare::Eq   ? outcome & low
              : how == Compare::Ne ? outcome | low
                                   : equal(a, b).select(low, outcome);
  }
  writeBothWays(context, results, combine, outcome);
}

/// DSETP.MIN and .MAX say whether the first source is the result, and whether both are NaNs.
void lowerExtremumTest(Context& context, Op op) {
  const Operand results[] = {context.next(), context.next()};
  const Expr a = context.source(Type::F64), b = context.source(Type::F64);
  if (!context.has("AND")) context.failMissing("AND");
  const Combiner combine(context);
  const Expr chosen = a.apply(op, {b});
  const Expr isNan = chosen.compare(Compare::Nan, chosen);
  // Of two that are the same, the minimum is the first and the maximum the second.
  const Expr first =
      op == Op::FMin ? equal(chosen.asUnsigned(), a) : ~equal(chosen.asUnsigned(), b);
  context.write(results[0], combine(~isNan & first));
  context.write(results[1], combine(isNan));
}

template <Type kType>
void lowerFloatTest(Context& context) {
  static constexpr Choice<Op> kExtrema[] = {{"MIN", Op::FMin}, {"MAX", Op::FMax}};
  if (const std::optional<Op> op = kType == Type::F64 ? context.take(kExtrema) : std::nullopt)
    return lowerExtremumTest(context, *op);
  const Operand results[] = {context.next(), context.next()};
  const Expr outcome = compareFloats(context, kType);
  writeBothWays(context, results, Combiner(context), outcome);
}

void lowerFloatSet(Context& context) {
  const Operand& result = context.next();
  const Expr outcome = compareFloats(context, Type::F32);
  context.write(result, Combiner(context)(outcome).select(takeTruth(context, Type::F32), 0));
}

std::array<Expr, 2> compareHalves(Context& context, Type pair) {
  const Compare how = context.require(kComparisons);
  const u16 flags = context.takeFlag("FTZ", ir::kFtz);
  const Expr a = nextHalves(context, pair), b = nextHalves(context, pair);
  const auto half = [&](u32 index) {
    const Expr left = recipes::halfOf(a, index);
    return left.compare(how, recipes::halfOf(b, index), flags);
  };
  return {half(0), half(1)};
}

void lowerHalfTest(Context& context) {
  const Operand results[] = {context.next(), context.next()};
  const auto [low, high] = compareHalves(context, takePairType(context));
  const Combiner combine(context);
  if (context.take("H_AND")) return writeBothWays(context, results, combine, low & high);
  context.write(results[0], combine(low));
  context.write(results[1], combine(high));
}

void lowerHalfSet(Context& context) {
  const Type pair = takePairType(context);
  const Operand& result = context.next();
  const auto [low, high] = compareHalves(context, pair);
  const Combiner combine(context);
  const Expr truth = takeTruth(context, semantics::elementOf(pair));
  const Expr first = combine(low).select(truth, 0);
  context.write(result, first | combine(high).select(truth << 16, 0));
}

constexpr Opcode kOpcodes[] = {
    {"ISETP", lowerIntegerTest},
    {"FSETP", lowerFloatTest<Type::F32>},
    {"DSETP", lowerFloatTest<Type::F64>},
    {"FSET", lowerFloatSet},
    {"HSETP2", lowerHalfTest},
    {"HSET2", lowerHalfSet},
};

}  // namespace

void writeBothWays(Context& context, std::span<const Operand, 2> results, const Combiner& combine,
                   const Expr& outcome) {
  context.write(results[0], combine(outcome));
  if (!isDiscarded(results[1])) context.write(results[1], combine(~outcome));
}

Expr compareFloats(Context& context, Type type) {
  const Compare how = context.require(kComparisons);
  const Expr a = context.source(type), b = context.source(type);
  return a.compare(how, b, context.takeFlag("FTZ", ir::kFtz));
}

Expr takeTruth(Context& context, Type type) {
  return context.constant(
      Type::U32, context.take("BF") ? semantics::formatOf(type).one() : lowBits(bitsOf(type)));
}

std::span<const Opcode> comparisonOpcodes() { return kOpcodes; }

}  // namespace margay::sass
