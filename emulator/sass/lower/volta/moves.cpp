// Moves and selections between registers, predicates, constant banks and special registers.
#include "emulator/sass/lower/address.h"
#include "emulator/sass/lower/modifiers.h"
#include "emulator/sass/lower/opcodes.h"
#include "emulator/sass/lower/volta/quads.h"
#include "emulator/sass/lower/volta/special_registers.h"

namespace margay::sass {
namespace {

Type takeWidth(Context& context) { return context.take("64") ? Type::U64 : Type::U32; }

void lowerMove(Context& context) {
  constexpr u64 kWholeQuad = 0xf;
  context.ignore({"SPILL"});
  const Operand& result = context.next();
  const Expr value = context.source(takeWidth(context));
  const u64 lanes = context.operandsLeft() != 0 ? context.nextImmediate() : kWholeQuad;
  if (lanes == kWholeQuad) return context.write(result, value);
  const Expr moves = equal(context.constant(Type::U32, lanes) >> placeInQuad(context) & 1, 1);
  context.write(result, moves.select(value, context.read(result, value.type())));
}

void lowerSelect(Context& context) {
  const Type type = takeWidth(context);
  const Operand& result = context.next();
  const Expr a = context.source(type), b = context.source(type);
  context.write(result, context.source(Type::Pred).select(a, b));
}

/// It moves bits, so the compiler also uses it for integers and for the halves of an F64.
void lowerFloatSelect(Context& context) {
  constexpr u32 kSign = 0x8000'0000, kExponent = 0x7f80'0000;
  const Operand& result = context.next();
  const auto choice = [&] {
    const Operand& source = context.next();
    return withSignBits(source, context.read(bare(source), Type::U32), kSign);
  };
  const Expr a = choice(), b = choice();
  const Expr value = context.source(Type::Pred).select(a, b);
  context.write(result, context.take("FTZ")
                            ? equal(value & kExponent, 0).select(value & kSign, value)
                            : value);
}

/// PR or UPR, which stands for all the predicates of one kind.
OperandKind takePredicateFile(Context& context) {
  const Operand& file = context.next();
  if (file.name != "PR" && file.name != "UPR") context.fail("it needs the operand PR or UPR");
  return file.name == "PR" ? OperandKind::Predicate : OperandKind::UniformPredicate;
}

void lowerPredicatesToRegister(Context& context) {
  const u32 shift = context.take(kByteSelectors).value_or(0) * 8;
  const Operand& result = context.next();
  const OperandKind kind = takePredicateFile(context);
  const bool masked = context.operandsLeft() != 0;
  const Expr old = masked ? context.source(Type::U32) : context.constant(Type::U32, 0);
  const Expr mask = (masked ? context.source(Type::U32) : old.like(-1)) & 0xff;
  Expr value = old & ~(mask << shift);
  for (u32 number = 0; number < kTruePredicate; ++number) {
    const Expr bit = (mask & 1U << number) << shift;
    if (!bit.is(0))
      value = value | context.read({.kind = kind, .number = number}, Type::Pred).select(bit, 0);
  }
  context.write(result, value);
}

void lowerRegisterToPredicates(Context& context) {
  const OperandKind kind = takePredicateFile(context);
  const Expr bits = readScalar(context, context.next(), Type::U8).asUnsigned();
  const Expr mask = context.operandsLeft() != 0 ? context.source(Type::U32) : bits.like(-1);
  for (u32 number = 0; number < kTruePredicate; ++number) {
    const auto isSet = [&](const Expr& word) {
      return (word & 1U << number).compare(ir::Compare::Ne, 0);
    };
    const Operand predicate{.kind = kind, .number = number};
    const Expr changes = isSet(mask);
    if (changes.is(0)) continue;
    const Expr value = isSet(bits);
    context.write(predicate, changes.select(value, context.read(predicate, Type::Pred)));
  }
}

void lowerConstantLoad(Context& context) {
  const DataSize size = takeDataSize(context);
  const Operand& result = context.next();
  const Operand& source = context.next();
  const u32 words = size.count > 1 ? 2 : 1;
  std::vector<ir::Operand> values;
  for (u32 i = 0; i < size.count; i += words)
    values.push_back(
        context.readConstant(source, words == 2 ? Type::U64 : size.type, i * 4).operand());
  context.writeVector(result, values);
}

void lowerSpecial(Context& context) {
  const Operand& result = context.next();
  context.write(result, readSpecialRegister(context, context.next(), Type::U32));
}

void lowerWideSpecial(Context& context) {
  const Operand& result = context.next();
  const Type type = context.take("32") ? Type::U32 : Type::U64;
  context.write(result, readSpecialRegister(context, context.next(), type));
}

/// The compiler borrows the return address's register when it has no other to spare.
void lowerReturnAddressMove(Context& context) {
  const auto half = [&](const Operand& operand) {
    if (operand.name != "Rpc.LO" && operand.name != "Rpc.HI")
      context.fail("it needs Rpc.LO or Rpc.HI");
    return context.kernel().hidden(operand.name == "Rpc.LO" ? Hidden::ReturnLow
                                                            : Hidden::ReturnHigh);
  };
  context.require("32");
  ir::Builder& builder = context.builder();
  const Operand& result = context.next();
  if (isRegister(result.kind)) {
    return context.write(result, context.expr(Type::U32, builder.value(ir::Op::Mov, Type::U32,
                                                                       {half(context.next())})));
  }
  const Expr runs =
      context.expr(Type::Pred, context.kernel().condition(context.instruction().guard));
  builder.assign(half(result), runs.select(context.source(Type::U32), half(result)).operand());
}

constexpr Opcode kOpcodes[] = {
    {"MOV", lowerMove},
    {"SEL", lowerSelect},
    {"FSEL", lowerFloatSelect},
    {"P2R", lowerPredicatesToRegister},
    {"P2UR", lowerPredicatesToRegister},
    {"R2P", lowerRegisterToPredicates},
    {"R2UP", lowerRegisterToPredicates},
    {"LDC", lowerConstantLoad},
    {"LDCU", lowerConstantLoad},
    {"RPCMOV", lowerReturnAddressMove},
    {"S2R", lowerSpecial},
    {"S2UR", lowerSpecial},
    {"CS2R", lowerWideSpecial},
    {"CS2UR", lowerWideSpecial},
};

}  // namespace

std::span<const Opcode> moveOpcodes() { return kOpcodes; }

}  // namespace margay::sass
