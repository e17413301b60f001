// Arithmetic in single and double precision, extrema of every float type, and the special
// functions.
#include "emulator/recipes/floats.h"
#include "emulator/recipes/approximate.h"
#include "emulator/sass/lower/modifiers.h"
#include "emulator/sass/lower/opcodes.h"
#include "emulator/sass/lower/volta/quads.h"
#include "emulator/semantics/float_format.h"

namespace margay::sass {
namespace {

namespace recipes = ir::recipes;
using ir::Mods;
using ir::Op;

Mods takeArithmetic(Context& context) {
  return {.round = takeRounding(context), .flags = takeFloatFlags(context)};
}

bool isNegativeZero(const Expr& value) { return value.is(u64{1} << (value.width() - 1)); }

/// Adding -0 is how machine code negates, or takes an absolute value.
template <Type kType>
void lowerAdd(Context& context) {
  const Mods mods = takeArithmetic(context);
  const Operand& result = context.next();
  const Operand& first = context.next();
  Operand second = context.next();
  const Expr a = context.read(first, kType), b = context.read(second, kType);
  const bool changesSign =
      mods.round == ir::Round::Nearest && isNegativeZero(b) && (first.negated || first.absolute);
  if (changesSign && mods.flags == 0 && !a.isConstant()) return context.write(result, a);
  if (changesSign && mods.flags == ir::kFtz && !first.absolute)
    return context.write(result, context.read(bare(first), kType).apply(Op::FNeg, {}, mods));
  if (!second.negated) return context.write(result, a.apply(Op::FAdd, {b}, mods));
  second.negated = false;
  context.write(result, a.apply(Op::FSub, {context.read(second, kType)}, mods));
}

/// The product is scaled before it is rounded. It is exact as an F64, so one conversion rounds it.
Expr scaledProduct(const Expr& a, const Expr& b, double scale, const Mods& mods) {
  const auto widened = [&](const Expr& x) {
    return x.convert(Type::F64, ir::Round::Nearest, mods.flags & ir::kFtz);
  };
  const Expr first = widened(a);
  const Expr product = (first * widened(b) * scale).convert(Type::F32, mods.round, mods.flags);
  return product.compare(ir::Compare::Num, product).select(product, semantics::kF32.canonicalNan());
}

template <Type kType>
void lowerMultiply(Context& context) {
  static constexpr Choice<double> kScales[] = {{"D2", 0.5}, {"D4", 0.25}, {"D8", 0.125},
                                               {"M2", 2},   {"M4", 4},    {"M8", 8}};
  const Mods mods = takeArithmetic(context);
  const std::optional<double> scale = kType == Type::F32 ? context.take(kScales) : std::nullopt;
  const Operand& result = context.next();
  const Expr a = context.source(kType), b = context.source(kType);
  context.write(result, scale ? scaledProduct(a, b, *scale, mods) : a.apply(Op::FMul, {b}, mods));
}

template <Type kType>
void lowerFusedMultiplyAdd(Context& context) {
  const Mods mods = takeArithmetic(context);
  const Operand& result = context.next();
  const Expr a = context.source(kType), b = context.source(kType);
  context.write(result, a.apply(Op::FFma, {b, context.source(kType)}, mods));
}

/// The low and the high element of a source. An immediate or an .F32 gives both, and .NP negates
/// the high one.
std::array<ir::Operand, 2> nextSinglePair(Context& context) {
  Operand low = context.next();
  takeSuffix(low, "F32");
  const bool pair = takeSuffix(low, "F32x2"), swapped = takeSuffix(low, "LO_HI"),
             opposed = takeSuffix(low, "NP");
  takeSuffix(low, "HI_LO");
  Operand high = low;
  if (pair && !isDiscarded(low)) ++(swapped ? low : high).number;
  high.negated ^= opposed;
  return {context.read(low, Type::F32).operand(), context.read(high, Type::F32).operand()};
}

template <Op kOp>
void lowerSinglePairs(Context& context) {
  Mods mods = takeArithmetic(context);
  mods.type = Type::F32;
  const Operand& result = context.next();
  std::array<std::vector<ir::Operand>, 2> sources;
  for (u32 i = 0; i < (kOp == Op::FFma ? 3 : 2); ++i) {
    const auto [low, high] = nextSinglePair(context);
    sources[0].push_back(low);
    sources[1].push_back(high);
  }
  const std::array values{context.emit(kOp, mods, sources[0], 1)[0],
                          context.emit(kOp, mods, sources[1], 1)[0]};
  context.writeVector(result, values);
}

/// A half, or the product of two, is added to a single.
template <Op kOp>
void lowerMixed(Context& context) {
  const Type half = context.take("BF16") ? Type::BF16 : Type::F16;
  const Mods mods = takeArithmetic(context);
  const Operand& result = context.next();
  const auto widened = [&] {
    return recipes::convertNumber(readScalar(context, context.next(), half), Type::F32);
  };
  const Expr a = widened();
  context.write(result, kOp == Op::FFma ? a.apply(kOp, {widened(), context.source(Type::F32)}, mods)
                                        : a.apply(kOp, {context.source(Type::F32)}, mods));
}

/// Each lane of a quad has two letters, which make the terms positive, negative or zero.
void lowerSwizzledAdd(Context& context) {
  constexpr u32 kSign = 0x8000'0000;
  const Mods mods = takeArithmetic(context);
  context.ignore({"NDV"});
  const Operand& result = context.next();
  const Expr a = context.source(Type::U32), b = context.source(Type::U32);
  const std::string_view letters = context.next().name;
  if (letters.size() != 8) context.fail("it needs two letters for each lane of a quad");
  const Expr place = placeInQuad(context);
  const auto has = [&](u32 term, char letter) {
    u32 lanes = 0;
    for (u32 lane = 0; lane < 4; ++lane)
      lanes |= letters[2 * lane + term] == letter ? 1U << lane : 0;
    return place.like(lanes) >> place & 1;
  };
  const auto term = [&](u32 index, const Expr& bits) {
    const Expr kept = bits & (has(index, 'Z') - 1);
    return (kept ^ (has(index, 'N') * kSign)).as(Type::F32);
  };
  const Expr first = term(0, a);
  context.write(result, first.apply(Op::FAdd, {term(1, b)}, mods));
}

bool isNegative(const Operand& immediate) {
  return immediate.bits >> (immediate.format == FloatFormat::F32 ? 31 : 15) != 0;
}

/// The predicate chooses the minimum.
template <size_t kSources, bool kPacked>
void lowerExtremum(Context& context) {
  const Type type = kPacked ? takePairType(context) : Type::F32;
  const Mods mods{.flags = static_cast<u16>(context.takeFlag("FTZ", ir::kFtz) |
                                            context.takeFlag("NAN", ir::kPropagateNan) |
                                            context.takeFlag("XORSIGN", ir::kXorSignAbs))};
  const Operand& result = context.next();
  context.skipPredicate();
  context.skipPredicate();
  std::vector<Expr> sources;
  for (size_t i = 0; i < kSources; ++i) {
    // .XORSIGN compares magnitudes, and takes the signs from before the absolute value.
    Operand source = context.next();
    const bool positive = source.kind == OperandKind::Float && !isNegative(source);
    if (mods.has(ir::kXorSignAbs) && !positive &&
        (source.negated || !std::exchange(source.absolute, false)))
      context.fail(".XORSIGN needs absolute values");
    sources.push_back(kPacked ? readHalves(context, source, type) : context.read(source, type));
  }
  const auto fold = [&](Op op) {
    Expr value = sources[0];
    for (size_t i = 1; i < kSources; ++i) value = value.apply(op, {sources[i]}, mods);
    return value;
  };
  const Expr least = context.source(Type::Pred);
  if (least.isConstant()) return context.write(result, fold(least.is(1) ? Op::FMin : Op::FMax));
  const Expr smallest = fold(Op::FMin);
  context.write(result, least.select(smallest, fold(Op::FMax)));
}

/// Whether a division needs the compiler's slow routine. That is right for all operands, so this
/// only has to hold wherever the short sequence could meet an underflow or an overflow.
void lowerDivisionCheck(Context& context) {
  constexpr u32 kLeast = 0x2080'0000, kGreatest = 0x5e80'0000;  // 2^-62 and 2^62.
  const Operand& result = context.next();
  const auto distance = [&] {
    return (context.read(bare(context.next()), Type::U32) & lowBits(31)) - kLeast;
  };
  const Expr dividend = distance();
  context.write(result, max(dividend, distance()) > kGreatest - kLeast);
}

using Function = Expr (*)(const Expr&);

template <Expr (*kRecipe)(const Expr&, bool)>
Expr flushing(const Expr& a) {
  return kRecipe(a, true);
}

/// MUFU.RCP64H and .RSQ64H go from the high word of an F64 to the high word of their result.
Expr ofHighWord(Context& context, Function function) {
  Operand source = context.next();
  if (source.format == FloatFormat::F64) source.bits >>= 32;
  const Expr high = withSignBits(source, context.read(bare(source), Type::U32), u32{1} << 31);
  return highWord(function(pack(high.like(0), high).as(Type::F64)));
}

void lowerSpecialFunction(Context& context) {
  static constexpr Choice<Function> kOfHighWord[] = {
      {"RCP64H", flushing<recipes::approximateReciprocal>},
      {"RSQ64H", flushing<recipes::approximateRsqrt>}};
  static constexpr Choice<Function> kOfAnyType[] = {{"EX2", flushing<recipes::approximateExp2>},
                                                    {"TANH", recipes::approximateTanh}};
  static constexpr Choice<Function> kOfSingle[] = {
      {"RCP", flushing<recipes::approximateReciprocal>},
      {"RSQ", flushing<recipes::approximateRsqrt>},
      {"SQRT", flushing<recipes::approximateSqrt>},
      {"LG2", flushing<recipes::approximateLog2>},
      {"SIN", recipes::approximateSine},
      {"COS", recipes::approximateCosine}};
  static constexpr Choice<Type> kHalves[] = {{"F16", Type::F16}, {"BF16", Type::BF16}};
  const Operand& result = context.next();
  if (const std::optional<Function> function = context.take(kOfHighWord))
    return context.write(result, ofHighWord(context, *function));
  const std::optional<Function> general = context.take(kOfAnyType);
  const Type type = general ? context.take(kHalves).value_or(Type::F32) : Type::F32;
  const Function function = general ? *general : context.require(kOfSingle);
  context.write(result, function(readScalar(context, context.next(), type)));
}

constexpr Opcode kOpcodes[] = {
    {"FADD", lowerAdd<Type::F32>},
    {"DADD", lowerAdd<Type::F64>},
    {"FMUL", lowerMultiply<Type::F32>},
    {"DMUL", lowerMultiply<Type::F64>},
    {"FFMA", lowerFusedMultiplyAdd<Type::F32>},
    {"DFMA", lowerFusedMultiplyAdd<Type::F64>},
    {"FADD2", lowerSinglePairs<Op::FAdd>},
    {"FMUL2", lowerSinglePairs<Op::FMul>},
    {"FFMA2", lowerSinglePairs<Op::FFma>},
    {"FHADD", lowerMixed<Op::FAdd>},
    {"FHFMA", lowerMixed<Op::FFma>},
    {"FSWZADD", lowerSwizzledAdd},
    {"FMNMX", lowerExtremum<2, false>},
    {"FMNMX3", lowerExtremum<3, false>},
    {"HMNMX2", lowerExtremum<2, true>},
    {"VHMNMX", lowerExtremum<3, true>},
    {"FCHK", lowerDivisionCheck},
    {"MUFU", lowerSpecialFunction},
};

}  // namespace

std::span<const Opcode> floatOpcodes() { return kOpcodes; }

}  // namespace margay::sass
