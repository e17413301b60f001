// Integer arithmetic without carries: extrema, packed elements, differences and dot products.
#include "emulator/recipes/bits.h"
#include "emulator/recipes/integer.h"
#include "emulator/sass/lower/opcodes.h"

namespace margay::sass {
namespace {

namespace recipes = ir::recipes;

/// How a register is cut up. Each element is worked on as a `type`.
struct Elements {
  Type type = Type::S32;
  u32 bits = 32;

  u32 count() const { return bitsOf(type) / bits; }
};

constexpr Choice<Elements> kElements[] = {{"S32", {Type::S32, 32}},   {"U32", {Type::U32, 32}},
                                          {"S64", {Type::S64, 64}},   {"U64", {Type::U64, 64}},
                                          {"S16x2", {Type::S32, 16}}, {"U16x2", {Type::U32, 16}},
                                          {"32", {Type::U32, 32}},    {"16x2", {Type::U32, 16}},
                                          {"S8x4", {Type::S32, 8}},   {"U8x4", {Type::U32, 8}}};

/// A source's elements, each with the source's negation.
std::vector<Expr> readElements(Context& context, Elements elements) {
  Operand source = context.next();
  const bool negated = std::exchange(source.negated, false);
  const Expr whole = context.read(source, elements.type);
  std::vector<Expr> parts;
  for (u32 i = 0; i < elements.count(); ++i) {
    const Expr part = recipes::extractElement(whole, i, elements.bits);
    parts.push_back(negated ? -part : part);
  }
  return parts;
}

template <class Function>
void writeElements(Context& context, const Operand& result, Elements elements, Function element) {
  Expr packed = context.constant(elements.type, 0);
  for (u32 i = 0; i < elements.count(); ++i)
    packed = packed | (element(i) & lowBits(elements.bits)) << i * elements.bits;
  context.write(result, packed);
}

Expr extremum(const Expr& least, const Expr& a, const Expr& b) {
  if (least.isConstant()) return least.is(1) ? min(a, b) : max(a, b);
  const Expr smaller = min(a, b);
  return least.select(smaller, max(a, b));
}

/// The least or greatest of the sources. If `kAdds`, the first is a sum of two operands.
template <size_t kSources, bool kAdds = false>
void lowerExtremum(Context& context) {
  const Elements elements = context.take(kElements).value_or(Elements{});
  const bool relu = context.take("RELU");
  context.skipPredicate();
  context.skipPredicate();
  const Operand& result = context.next();
  const Operand firstWins[] = {context.nextPredicate(), context.nextPredicate()};
  std::vector<std::vector<Expr>> sources;
  for (size_t i = 0; i < kSources; ++i) sources.push_back(readElements(context, elements));
  const Expr least = context.source(Type::Pred);
  if (!context.read(context.nextPredicate(false), Type::Pred).is(0))
    context.fail("its last predicate is not supported");
  for (u32 i = 0; i < std::size(firstWins); ++i) {
    if (isDiscarded(firstWins[i])) continue;
    if (kSources != 2 || relu || i >= elements.count() || elements.bits == 8)
      context.fail("its predicate results are not supported");
    context.write(firstWins[i],
                  equal(extremum(least, sources[0][i], sources[1][i]), sources[0][i]));
  }
  writeElements(context, result, elements, [&](u32 i) {
    Expr value = sources[0][i];
    if (kAdds) value = recipes::extractElement(value + sources[1][i], 0, elements.bits);
    for (size_t s = kAdds ? 2 : 1; s < kSources; ++s) value = extremum(least, value, sources[s][i]);
    return relu ? max(value, 0) : value;
  });
}

void lowerPackedAdd(Context& context) {
  const Elements elements = context.take(kElements).value_or(Elements{});
  const bool saturates = context.take("ISAT");
  const Operand& result = context.next();
  if (elements.count() == 1 && saturates) {
    // The sum is exact in 64 bits, whichever operand is negated.
    const auto term = [&] {
      const Operand& source = context.next();
      const Expr value = context.read(bare(source), elements.type).to(Type::S64);
      return source.negated ? -value : value;
    };
    const Expr first = term();
    return context.write(result,
                         lowWord(recipes::saturate(first + term(), 32, isSigned(elements.type))));
  }
  const std::vector<Expr> a = readElements(context, elements), b = readElements(context, elements);
  writeElements(context, result, elements, [&](u32 i) {
    const Expr sum = a[i] + b[i];
    return saturates ? recipes::saturate(sum.asSigned(), elements.bits, isSigned(elements.type))
                     : sum;
  });
}

void lowerAbsolute(Context& context) {
  const Operand& result = context.next();
  context.write(result, abs(context.source(Type::S32)));
}

void lowerAbsoluteDifference(Context& context) {
  const Type type = context.take("U32") ? Type::U32 : Type::S32;
  const Operand& result = context.next();
  context.skipPredicate();
  const Expr a = context.source(type), b = context.source(type), c = context.source(type);
  context.write(result, recipes::absoluteDifference(a, b) + c);
}

void lowerByteDifferences(Context& context) {
  const Elements bytes{context.take("U8") ? Type::U32 : Type::S32, 8};
  const Operand& result = context.next();
  context.skipPredicate();
  const std::vector<Expr> a = readElements(context, bytes), b = readElements(context, bytes);
  const auto difference = [&](u32 i) { return recipes::absoluteDifference(a[i], b[i]); };
  Expr sum = context.source(Type::U32);
  if (!context.take("ACC")) return writeElements(context, result, bytes, difference);
  for (u32 i = 0; i < bytes.count(); ++i) sum = sum + difference(i);
  context.write(result, sum);
}

void lowerDotProduct(Context& context) {
  static constexpr Choice<u32> kCounts[] = {{"4A", 4}, {"2A", 2}};
  static constexpr Choice<u32> kFirstBytes[] = {{"LO", 0}, {"HI", 2}};
  static constexpr Choice<Type> kBytes[] = {{"U8", Type::U32}, {"S8", Type::S32}};
  static constexpr Choice<Type> kHalves[] = {{"U16", Type::U32}, {"S16", Type::S32}};
  const u32 count = context.require(kCounts);
  const u32 firstByte = count == 2 ? context.require(kFirstBytes) : 0;
  const Operand& result = context.next();
  const Expr a = context.source(context.require(count == 2 ? kHalves : kBytes));
  const Expr b = context.source(context.require(kBytes));
  context.write(result, recipes::dotProduct(a, b, context.source(Type::U32), count, firstByte));
}

void lowerCarrylessMad(Context& context) {
  static constexpr Choice<bool> kHighs[] = {{"LO", false}, {"HI", true}};
  const Operand& result = context.next();
  const Expr a = context.source(Type::U64), b = context.source(Type::U64),
             c = context.source(Type::U64);
  context.write(result, recipes::carrylessProduct(a, b, context.require(kHighs)) ^ c);
}

constexpr Opcode kOpcodes[] = {
    {"IMNMX", lowerExtremum<2>},
    {"VIMNMX", lowerExtremum<2>},
    {"VIMNMX3", lowerExtremum<3>},
    {"VIADDMNMX", lowerExtremum<3, true>},
    {"VIADD", lowerPackedAdd},
    {"IABS", lowerAbsolute},
    {"VABSDIFF", lowerAbsoluteDifference},
    {"VABSDIFF4", lowerByteDifferences},
    {"IDP", lowerDotProduct},
    {"CLMAD", lowerCarrylessMad},
};

}  // namespace

std::span<const Opcode> integerOpcodes() { return kOpcodes; }

}  // namespace margay::sass
