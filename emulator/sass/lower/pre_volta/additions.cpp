// The instructions that add through the carry flag: IADD, IADD3, ISCADD, LEA, IMAD and XMAD.
#include "emulator/base/address_map.h"
#include "emulator/recipes/bits.h"
#include "emulator/sass/lower/pre_volta/flags.h"
#include "emulator/sass/lower/pre_volta/opcodes.h"
#include "emulator/sass/lower/sums.h"

namespace margay::sass::pre_volta {
namespace {

namespace recipes = ir::recipes;

constexpr u32 kHalfBits = 16, kLowHalf = 0xffff;

Expr valueOf(const Context& context, const Addend& addend) {
  return context.expr(Type::U32, addend.value);
}

/// What the adder is given: subtraction is the addition of the complement, and of a carry.
Expr inputOf(const Context& context, const Addend& addend) {
  const bool complemented = addend.spelling.negated || addend.spelling.inverted;
  return complemented ? ~valueOf(context, addend) : valueOf(context, addend);
}

/// The adder that all of these end in, with its modifiers.
class Adder {
 public:
  explicit Adder(Context& context, bool twoCarries = false)
      : context_(context),
        extended_(context.take("X")),
        twoCarries_(twoCarries),
        result_(nextResult(context)) {}

  bool extended() const { return extended_; }
  const Result& result() const { return result_; }

  /// Writes every flag but Overflow, and not the register.
  Expr sum(std::vector<Addend> addends) {
    Carries carries;
    if (extended_) {
      carries.sources = carryFlags();
      for (Addend& addend : addends)
        addend.spelling.inverted |= std::exchange(addend.spelling.negated, false);
    } else if (context_.take("PO")) {
      carries.sources = {{.kind = OperandKind::Predicate, .number = kTruePredicate}};
    }
    if (result_.setsFlags) carries.results = carryFlags();
    const Expr total = addUp(context_, std::move(addends), carries);
    if (result_.setsFlags) writeZeroAndSign(context_, total, extended_);
    if (result_.setsFlags && !twoCarries_) clearFlags(context_, {Flag::SecondCarry});
    return total;
  }

  /// Writes every flag, and not the register. `.SAT` keeps the sum in the signed range.
  Expr checkedSum(const std::vector<Addend>& addends) {
    const Expr total = sum(addends);
    const bool saturates = context_.take("SAT");
    if (!result_.setsFlags && !saturates) return total;
    const Expr last = inputOf(context_, addends.back());
    Expr rest = inputOf(context_, addends.front());
    if (addends.size() > 2) rest = rest + inputOf(context_, addends[1]);
    const Expr overflows = ((rest ^ total) & (last ^ total)).asSigned() < 0;
    if (result_.setsFlags) writeFlag(context_, Flag::Overflow, overflows);
    if (!saturates) return total;
    return overflows.select((last >> 31) + lowBits(31), total);
  }

  void add(const std::vector<Addend>& addends) { context_.write(result_.reg, checkedSum(addends)); }

 private:
  std::vector<Operand> carryFlags() const {
    std::vector<Operand> flags{operandOf(Flag::Carry)};
    if (twoCarries_) flags.push_back(operandOf(Flag::SecondCarry));
    return flags;
  }

  Context& context_;
  const bool extended_;
  const bool twoCarries_;
  const Result result_;
};

Addend nextAddend(Context& context) { return readAddend(context, context.next()); }

template <bool kSubtracts>
void lowerAdd(Context& context) {
  Adder adder(context);
  const Addend a = nextAddend(context);
  Addend b = nextAddend(context);
  b.spelling.negated ^= kSubtracts;
  adder.add({a, b});
}

/// A source of IADD3 may be half of a register.
Addend nextPartAddend(Context& context) {
  static constexpr Choice<u32> kHalves[] = {{"H0", 0}, {"H1", 1}};
  Operand source = context.next();
  const std::optional<u32> half = takeSuffix(source, kHalves);
  Addend addend = readAddend(context, source);
  if (half)
    addend.value = recipes::extractElement(valueOf(context, addend), *half, kHalfBits).operand();
  return addend;
}

/// .RS and .LS shift the sum of the first two by 16 bits. What .LS shifts out of the word is
/// carried, and .RS shifts in the carry of that sum.
void lowerAddThree(Context& context) {
  Adder adder(context, true);
  const Addend a = nextPartAddend(context), b = nextPartAddend(context);
  const Addend c = nextPartAddend(context);
  const auto shiftedLeft = [&](const Addend& addend) {
    return Addend{addend.spelling, (valueOf(context, addend) << kHalfBits).operand()};
  };
  if (context.take("LS")) return adder.add({shiftedLeft(a), shiftedLeft(b), c});
  if (!context.take("RS")) return adder.add({a, b, c});
  const auto signedValue = [&](const Addend& addend) {
    return addend.spelling.negated ? -valueOf(context, addend) : valueOf(context, addend);
  };
  const Expr first = signedValue(a), both = first + signedValue(b);
  const Expr shifted = both >> kHalfBits | (both < first).select(both.like(1 << kHalfBits), 0);
  adder.add({{{}, shifted.operand()}, c});
}

u64 takeShift(Context& context) {
  return context.operandsLeft() != 0 ? context.nextImmediate() % 32 : 0;
}

void lowerScaledAdd(Context& context) {
  Adder adder(context);
  Addend scaled = nextAddend(context);
  const Addend base = nextAddend(context);
  scaled.value = (valueOf(context, scaled) << takeShift(context)).operand();
  adder.add({scaled, base});
}

/// The predicate says that the address is not in shared memory. For that the low word leaves its
/// part of the answer in the Overflow flag.
void lowerAddress(Context& context) {
  const bool high = context.take("HI");
  const Operand elsewhere = context.nextPredicate();
  Adder adder(context);
  Addend scaled = nextAddend(context);
  const Addend base = nextAddend(context);
  const Expr low = valueOf(context, scaled);
  const Expr upper = high ? context.source(Type::U32) : low;
  const u64 count = takeShift(context);
  scaled.value =
      (high ? shiftedHighWord(low, upper, count, adder.extended()) : low << count).operand();
  const Expr sum = adder.sum({scaled, base});
  context.write(adder.result().reg, sum);
  const Expr shared = high ? equal(sum, 0) & readFlag(context, Flag::Overflow)
                           : sum - kShortSharedWindow < kShortWindowBytes;
  if (adder.result().setsFlags) writeFlag(context, Flag::Overflow, shared);
  context.write(elsewhere, ~shared);
}

/// The low or the high word of the product of the next two operands, each with a sign of its own.
/// The result's spelling says whether it is negated.
Addend nextProduct(Context& context, bool extended) {
  static constexpr Choice<Type> kTypes[] = {{"U32", Type::U32}, {"S32", Type::S32}};
  const Type first = context.take(kTypes).value_or(Type::S32);
  const Type second = context.take(kTypes).value_or(first);
  const Addend left = nextAddend(context), right = nextAddend(context);
  const Expr a = valueOf(context, left).as(first), b = valueOf(context, right).as(second);
  Operand spelling = left.spelling;
  spelling.negated ^= right.spelling.negated;
  if (!context.take("HI")) return {spelling, (a * b).operand()};
  // Without a carry from the low word, the negation has to be of the whole product.
  const bool negates = !extended && std::exchange(spelling.negated, false);
  if (first == second && !negates) return {spelling, a.apply(ir::Op::MulHi, {b}).operand()};
  const Expr whole = a.to(Type::S64) * b.to(Type::S64);
  return {spelling, highWord(negates ? -whole : whole).operand()};
}

void lowerMultiply(Context& context) {
  const Result result = nextResult(context);
  const Addend product = nextProduct(context, false);
  const Expr value = valueOf(context, product);
  writeResult(context, result, product.spelling.negated ? -value : value);
}

/// Unlike Volta's, IMAD.HI adds a word to the high word of the product.
void lowerMultiplyAdd(Context& context) {
  Adder adder(context);
  const Addend product = nextProduct(context, adder.extended());
  adder.add({product, nextAddend(context)});
}

/// Half of a source of XMAD, and all of it.
struct Factor {
  Expr whole, half;
};

Factor nextFactor(Context& context) {
  static constexpr Choice<Type> kTypes[] = {{"U16", Type::U32}, {"S16", Type::S32}};
  const Type type = context.take(kTypes).value_or(Type::U32);
  Operand source = context.next();
  const bool high = takeSuffix(source, "H1");
  const Expr whole = context.read(source, Type::U32);
  return {whole, recipes::extractElement(whole.as(type), high ? 1 : 0, kHalfBits)};
}

/// .CSFU corrects a sum of partial products in which the negative ones were taken as unsigned.
Expr signCorrection(const Factor& factor, const Factor& other) {
  const Expr negative =
      (factor.half.asSigned() < 0) & (other.whole & kLowHalf).compare(ir::Compare::Ne, 0);
  return negative.select(other.whole.like(1 << kHalfBits), 0);
}

Expr takeHalfAddend(Context& context, const Factor& a, const Factor& b) {
  const Expr c = context.source(Type::U32);
  if (context.take("CLO")) return c & kLowHalf;
  if (context.take("CHI")) return c >> kHalfBits;
  if (context.take("CBCC")) return c + (b.whole << kHalfBits);
  if (context.take("CSFU")) return c - signCorrection(a, b) - signCorrection(b, a);
  return c;
}

/// Maxwell and Pascal multiply 16 bits at a time. A long product's carries come from IADD3.
void lowerHalfMultiplyAdd(Context& context) {
  Adder adder(context, true);
  const Factor a = nextFactor(context), b = nextFactor(context);
  const Expr product = a.half.asUnsigned() * b.half;
  const Expr shifted = context.take("PSL") ? product << kHalfBits : product;
  const Expr sum =
      adder.checkedSum({{{}, shifted.operand()}, {{}, takeHalfAddend(context, a, b).operand()}});
  context.write(adder.result().reg,
                context.take("MRG") ? (sum & kLowHalf) | b.whole << kHalfBits : sum);
}

constexpr Opcode kOpcodes[] = {
    {"IADD", lowerAdd<false>},  {"ISUB", lowerAdd<true>},       {"IADD3", lowerAddThree},
    {"ISCADD", lowerScaledAdd}, {"LEA", lowerAddress},          {"IMUL", lowerMultiply},
    {"IMAD", lowerMultiplyAdd}, {"XMAD", lowerHalfMultiplyAdd},
};

}  // namespace

std::span<const Opcode> additionOpcodes() { return kOpcodes; }

}  // namespace margay::sass::pre_volta
