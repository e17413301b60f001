// Logic, shifts and bit fields before Volta.
#include "emulator/recipes/bits.h"
#include "emulator/sass/lower/pre_volta/flags.h"
#include "emulator/sass/lower/pre_volta/opcodes.h"

namespace margay::sass::pre_volta {
namespace {

namespace recipes = ir::recipes;
using ir::Compare;
using ir::Op;

Expr twoInputs(Context& context) {
  static constexpr Choice<Op> kOps[] = {
      {"AND", Op::And}, {"OR", Op::Or}, {"XOR", Op::Xor}, {"PASS_B", Op::Mov}};
  const Op op = context.require(kOps);
  const Expr a = context.source(Type::U32), b = context.source(Type::U32);
  return op == Op::Mov ? b : a.apply(op, {b});
}

Expr threeInputs(Context& context) {
  context.require("LUT");
  const Expr a = context.source(Type::U32), b = context.source(Type::U32);
  const Expr c = context.source(Type::U32);
  return recipes::truthTable(a, b, c, static_cast<u8>(context.nextImmediate()));
}

/// The predicate tests the result, and with .X also the word before it.
template <Expr (*kCompute)(Context&)>
void lowerLogic(Context& context) {
  const bool extended = context.take("X");
  const Operand predicate = context.nextPredicate();
  const Result result = nextResult(context);
  const Expr value = kCompute(context);
  writeResult(context, result, value, extended);
  const Expr zero = extended ? equal(value, 0) & readFlag(context, Flag::Zero) : equal(value, 0);
  context.write(predicate, context.take("Z")    ? zero
                           : context.take("NZ") ? ~zero
                                                : zero.like(context.take("T")));
}

Expr nextCount(Context& context) {
  const Expr count = context.source(Type::U32);
  return context.take("W") ? count & 31 : count;
}

Expr nextBits(Context& context) {
  const Expr value = context.source(context.take("U32") ? Type::U32 : Type::S32);
  return context.take("BREV") ? value.apply(Op::Brev) : value;
}

void lowerShiftLeft(Context& context) {
  const Result result = nextResult(context);
  const Expr value = context.source(Type::U32);
  writeResult(context, result, value << nextCount(context));
}

void lowerShiftRight(Context& context) {
  const Result result = nextResult(context);
  const Expr value = nextBits(context);
  writeResult(context, result, value >> nextCount(context));
}

struct Field {
  Expr position, length;
};

Field nextField(Context& context) {
  const Expr packed = context.source(Type::U32);
  return {packed & 0xff, packed >> 8 & 0xff};
}

void lowerExtract(Context& context) {
  const Result result = nextResult(context);
  const Expr value = nextBits(context);
  const Field field = nextField(context);
  writeResult(context, result, recipes::extractBits(value, field.position, field.length));
}

void lowerInsert(Context& context) {
  const Result result = nextResult(context);
  const Expr value = context.source(Type::U32);
  const Field field = nextField(context);
  writeResult(context, result,
              recipes::insertBits(value, context.source(Type::U32), field.position, field.length));
}

/// Before Maxwell it counts the bits that two sources have in common.
void lowerCount(Context& context) {
  const Operand& result = context.next();
  Expr bits = context.source(Type::U32);
  if (context.operandsLeft() != 0) bits = bits & context.source(Type::U32);
  context.write(result, bits.apply(Op::Popc));
}

/// The registers that P2R and R2P move, each with its bit. Fermi has the flags beside the
/// predicates, and its successors apart from them.
std::vector<std::pair<Operand, u32>> nextBitFile(Context& context) {
  constexpr u32 kFlagsBesidePredicates = 12, kFlagCount = 4;
  const std::string_view name = context.next().name;
  if (name != "PR" && name != "CC") context.fail("it needs the operand PR or CC");
  std::vector<std::pair<Operand, u32>> bits;
  for (u32 number = 0; name == "PR" && number < kTruePredicate; ++number)
    bits.emplace_back(Operand{.kind = OperandKind::Predicate, .number = number}, number);
  const bool hasFlags = name == "CC" || context.architecture() < kFirstMaxwell;
  for (u32 flag = 0; hasFlags && flag < kFlagCount; ++flag) {
    bits.emplace_back(operandOf(static_cast<Flag>(flag)),
                      name == "CC" ? flag : kFlagsBesidePredicates + flag);
  }
  return bits;
}

constexpr Choice<u32> kParts[] = {{"B1", 8}, {"B2", 16}, {"B3", 24}, {"H1", 16}};

Expr takeMask(Context& context) {
  const Expr mask = context.operandsLeft() != 0 ? context.source(Type::U32)
                                                : context.constant(Type::U32, lowBits(32));
  return mask & lowBits(context.architecture() < kFirstMaxwell ? 16 : 8);
}

void lowerBitsToRegister(Context& context) {
  const u32 shift = context.take(kParts).value_or(0);
  const Operand& result = context.next();
  Expr packed = context.constant(Type::U32, 0);
  for (const auto& [source, bit] : nextBitFile(context))
    packed = packed | context.read(source, Type::Pred).select(packed.like(1U << bit), 0);
  const Expr old = context.operandsLeft() != 0 ? context.source(Type::U32) : packed.like(0);
  const Expr mask = takeMask(context);
  context.write(result, (old & ~(mask << shift)) | (packed & mask) << shift);
}

void lowerRegisterToBits(Context& context) {
  const std::vector<std::pair<Operand, u32>> bits = nextBitFile(context);
  Operand source = context.next();
  const u32 shift = takeSuffix(source, kParts).value_or(context.take(kParts).value_or(0));
  const Expr value = context.read(source, Type::U32) >> shift, mask = takeMask(context);
  for (const auto& [target, bit] : bits) {
    const Expr changes = (mask & 1U << bit).compare(Compare::Ne, 0);
    if (changes.is(0)) continue;
    const Expr set = (value & 1U << bit).compare(Compare::Ne, 0);
    context.write(target, changes.select(set, context.read(target, Type::Pred)));
  }
}

constexpr Opcode kOpcodes[] = {
    {"LOP", lowerLogic<twoInputs>}, {"LOP3", lowerLogic<threeInputs>},
    {"SHL", lowerShiftLeft},        {"SHR", lowerShiftRight},
    {"BFE", lowerExtract},          {"BFI", lowerInsert},
    {"POPC", lowerCount},           {"P2R", lowerBitsToRegister},
    {"R2P", lowerRegisterToBits},
};

}  // namespace

std::span<const Opcode> bitOpcodes() { return kOpcodes; }

}  // namespace margay::sass::pre_volta
