// Comparisons, selections and extrema before Volta.
#include "emulator/sass/lower/volta/comparisons.h"
#include "emulator/sass/lower/pre_volta/flags.h"
#include "emulator/sass/lower/pre_volta/opcodes.h"

namespace margay::sass::pre_volta {
namespace {

using ir::Compare;
using Outcome = Expr (*)(Context&);

Type takeSign(Context& context) { return context.take("U32") ? Type::U32 : Type::S32; }

/// With .X these are high words, and the flags are those of the low words' difference.
Expr compareIntegers(Context& context) {
  const Compare how = context.require(kComparisons);
  const Type type = takeSign(context);
  const Expr a = context.source(type), b = context.source(type);
  if (!context.take("X")) return a.compare(how, b);
  const Expr carry = readFlag(context, Flag::Carry), strictly = a < b;
  const Expr less = carry.select(strictly, a <= b);
  const Expr same = equal(a - carry.select(a.like(0), 1), b) & readFlag(context, Flag::Zero);
  const auto holds = [&](Compare part) {
    return (static_cast<u32>(how) & static_cast<u32>(part)) != 0;
  };
  // It is cheaper to deny the outcomes that are not wanted than to test for Gt.
  const bool denies = holds(Compare::Gt);
  const Expr any =
      (less & u32{holds(Compare::Lt) != denies}) | (same & u32{holds(Compare::Eq) != denies});
  return denies ? ~any : any;
}

template <Type kType>
Expr compareReals(Context& context) {
  return compareFloats(context, kType);
}

Expr combinePredicates(Context& context) {
  const Expr first = context.source(Type::Pred);
  return Combiner(context)(first);
}

Expr testCondition(Context& context) {
  if (context.next().name != "CC") context.fail("it needs the operand CC");
  const Words& modifiers = context.instruction().modifiers;
  const size_t index = context.has("BF") ? 1 : 0;
  if (modifiers.size() <= index) context.failMissing("NE");
  context.take(modifiers[index]);
  return testFlags(context, modifiers[index]);
}

template <Outcome kOutcome>
void lowerTest(Context& context) {
  const Operand results[] = {context.next(), context.next()};
  const Expr outcome = kOutcome(context);
  writeBothWays(context, results, Combiner(context), outcome);
}

template <Outcome kOutcome>
void lowerSet(Context& context) {
  const Result result = nextResult(context);
  const Expr outcome = kOutcome(context);
  writeResult(context, result, Combiner(context)(outcome).select(takeTruth(context, Type::F32), 0));
}

/// The first source if the third compares so with zero, and otherwise the second. The tools print
/// FCMP.GT as FCMP.
template <bool kReal>
void lowerChoice(Context& context) {
  const Compare how = context.take(kComparisons).value_or(Compare::Gt);
  const Operand& result = context.next();
  const Expr a = context.source(Type::U32), b = context.source(Type::U32);
  const Expr c = context.source(kReal ? Type::F32 : takeSign(context));
  context.write(result,
                c.compare(how, 0, kReal ? context.takeFlag("FTZ", ir::kFtz) : 0).select(a, b));
}

Expr extremum(Context& context, const Expr& a, const Expr& b) {
  const Expr least = context.source(Type::Pred);
  if (least.isConstant()) return least.is(1) ? min(a, b) : max(a, b);
  const Expr smaller = min(a, b);
  return least.select(smaller, max(a, b));
}

/// Wide numbers go from the high word down. The flags then say whether the words so far were equal
/// (Zero), and if not, whether the first was less (Sign).
void lowerIntegerExtremum(Context& context) {
  const Type type = takeSign(context);
  const bool starts = context.take("XHI"), follows = context.take("XMED") || context.take("XLO");
  const Result result = nextResult(context);
  const Expr a = context.source(type), b = context.source(type);
  if (!starts && !follows) return writeResult(context, result, extremum(context, a, b));
  const Expr undecided = follows ? readFlag(context, Flag::Zero) : context.constant(Type::Pred, 1);
  const Expr less = undecided.select(a < b, readFlag(context, Flag::Sign));
  context.write(result.reg, (less ^ context.source(Type::Pred)).select(b, a));
  if (!result.setsFlags) return;
  writeFlag(context, Flag::Zero, undecided & equal(a, b));
  writeFlag(context, Flag::Sign, less);
  clearFlags(context, {Flag::Carry, Flag::Overflow, Flag::SecondCarry});
}

void lowerDoubleExtremum(Context& context) {
  const Result result = nextResult(context);
  const Expr a = context.source(Type::F64), b = context.source(Type::F64);
  writeResult(context, result, extremum(context, a, b));
}

constexpr Opcode kOpcodes[] = {
    {"ISETP", lowerTest<compareIntegers>},
    {"PSETP", lowerTest<combinePredicates>},
    {"CSETP", lowerTest<testCondition>},
    {"ISET", lowerSet<compareIntegers>},
    {"PSET", lowerSet<combinePredicates>},
    {"CSET", lowerSet<testCondition>},
    {"DSET", lowerSet<compareReals<Type::F64>>},
    {"ICMP", lowerChoice<false>},
    {"FCMP", lowerChoice<true>},
    {"IMNMX", lowerIntegerExtremum},
    {"DMNMX", lowerDoubleExtremum},
};

}  // namespace

std::span<const Opcode> comparisonOpcodes() { return kOpcodes; }

}  // namespace margay::sass::pre_volta
