// The instructions that add and may carry: IADD3, IADD, LEA and IMAD.
#include "emulator/sass/lower/opcodes.h"
#include "emulator/sass/lower/sums.h"

namespace margay::sass {
namespace {

template <size_t kCount>
void lowerAdd(Context& context) {
  const Type type = context.take("64") ? Type::U64 : Type::U32;
  const Operand& result = context.next();
  Carries carries{takeCarryResults(context)};
  std::vector<Addend> addends;
  for (size_t i = 0; i < kCount; ++i) addends.push_back(readAddend(context, context.next(), type));
  carries.sources = takeCarrySources(context);
  context.write(result, addUp(context, std::move(addends), carries));
}

/// The first operand's negation or inversion applies after the shift.
void lowerShiftAndAdd(Context& context) {
  const bool high = context.take("HI"), extendsSign = high && context.take("SX32");
  const Operand& result = context.next();
  Carries carries{takeCarryResults(context)};
  Addend shifted = readAddend(context, context.next());
  const Addend base = readAddend(context, context.next());
  std::optional<Expr> upper;
  if (high && !extendsSign) upper = context.source(Type::U32);
  const u64 count = context.nextImmediate() % 32;
  carries.sources = takeCarrySources(context);
  const Expr low = context.expr(Type::U32, shifted.value);
  shifted.value =
      (high ? shiftedHighWord(low, upper, count, !carries.sources.empty()) : low << count)
          .operand();
  context.write(result, addUp(context, {shifted, base}, carries));
}

Expr product(const Expr& a, const Expr& b) {
  if (a.is(0) || b.is(1)) return a;
  return b.is(0) ? b : a * b;
}

void lowerMultiplyAdd(Context& context) {
  context.ignore({"MOV", "SHL", "IADD"});
  const bool high = context.take("HI"), wide = high || context.take("WIDE");
  const Type factor = context.take("U32") ? Type::U32 : Type::S32;
  const Type type = !wide ? Type::U32 : isSigned(factor) ? Type::S64 : Type::U64;
  const Operand& result = context.next();
  Carries carries{takeCarryResults(context)};
  const Operand spelling = bare(context.peek());
  const Expr a = context.source(factor), b = context.source(factor);
  const Addend addend = readAddend(context, context.next(), type);
  carries.sources = takeCarrySources(context);
  if (high && carries.results.empty() && carries.sources.empty() && addend.value == ir::imm64(0) &&
      !addend.spelling.inverted) {
    return context.write(result, a.apply(ir::Op::MulHi, {b}));
  }
  const Expr first = a.to(type);
  const Expr sum =
      addUp(context, {{spelling, product(first, b.to(type)).operand()}, addend}, carries);
  context.write(result, high ? highWord(sum) : sum);
}

constexpr Opcode kOpcodes[] = {
    {"IADD", lowerAdd<2>},
    {"IADD3", lowerAdd<3>},
    {"LEA", lowerShiftAndAdd},
    {"IMAD", lowerMultiplyAdd},
};

}  // namespace

std::span<const Opcode> additionOpcodes() { return kOpcodes; }

}  // namespace margay::sass
