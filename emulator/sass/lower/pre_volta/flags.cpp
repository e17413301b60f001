#include "emulator/sass/lower/pre_volta/flags.h"

#include <fmt/core.h>

namespace margay::sass::pre_volta {
namespace {

struct Flags {
  Expr zero, sign, carry, overflow;
};

using Test = Expr (*)(const Flags&);

/// Zero and Sign together stand for a NaN.
constexpr Choice<Test> kConditions[] = {
    {"F", [](const Flags& f) { return f.zero.like(0); }},
    {"LT", [](const Flags& f) { return (f.sign & ~f.zero) ^ f.overflow; }},
    {"EQ", [](const Flags& f) { return f.zero & ~f.sign; }},
    {"LE", [](const Flags& f) { return f.sign ^ (f.zero | f.overflow); }},
    {"GT", [](const Flags& f) { return ~(f.zero | (f.sign ^ f.overflow)); }},
    {"NE", [](const Flags& f) { return ~f.zero; }},
    {"GE", [](const Flags& f) { return ~(f.sign ^ f.overflow); }},
    {"NUM", [](const Flags& f) { return ~(f.zero & f.sign); }},
    {"NAN", [](const Flags& f) { return f.zero & f.sign; }},
    {"LTU", [](const Flags& f) { return f.sign ^ f.overflow; }},
    {"EQU", [](const Flags& f) { return f.zero; }},
    {"LEU", [](const Flags& f) { return f.zero | (f.sign ^ f.overflow); }},
    {"GTU", [](const Flags& f) { return ~f.sign ^ (f.zero | f.overflow); }},
    {"NEU", [](const Flags& f) { return ~f.zero | f.sign; }},
    {"GEU", [](const Flags& f) { return (~f.sign | f.zero) ^ f.overflow; }},
    {"T", [](const Flags& f) { return f.zero.like(1); }},
    {"OFF", [](const Flags& f) { return ~f.overflow; }},
    {"LO", [](const Flags& f) { return ~f.carry; }},
    {"SFF", [](const Flags& f) { return ~f.sign; }},
    {"LS", [](const Flags& f) { return f.zero | ~f.carry; }},
    {"HI", [](const Flags& f) { return f.carry & ~f.zero; }},
    {"SFT", [](const Flags& f) { return f.sign; }},
    {"HS", [](const Flags& f) { return f.carry; }},
    {"OFT", [](const Flags& f) { return f.overflow; }},
    {"RLE", [](const Flags& f) { return f.sign | f.zero; }},
    {"RGT", [](const Flags& f) { return ~(f.sign | f.zero); }},
};

}  // namespace

Operand operandOf(Flag flag) {
  return {.kind = OperandKind::Predicate, .number = kFirstFlag + static_cast<u32>(flag)};
}

Expr readFlag(Context& context, Flag flag) { return context.read(operandOf(flag), Type::Pred); }

void writeFlag(Context& context, Flag flag, const Expr& value) {
  context.write(operandOf(flag), value);
}

void clearFlags(Context& context, std::initializer_list<Flag> flags) {
  for (const Flag flag : flags) {
    if (flag != Flag::SecondCarry || context.architecture() >= kFirstMaxwell)
      writeFlag(context, flag, context.constant(Type::Pred, 0));
  }
}

Result nextResult(Context& context) {
  Operand reg = context.next();
  const bool setsFlags = takeSuffix(reg, "CC");
  return {std::move(reg), setsFlags};
}

void writeZeroAndSign(Context& context, const Expr& value, bool extended) {
  const bool real = isFloat(value.type());
  const Expr zero = value.compare(real ? ir::Compare::Equ : ir::Compare::Eq, 0);
  writeFlag(context, Flag::Zero, extended ? zero & readFlag(context, Flag::Zero) : zero);
  writeFlag(context, Flag::Sign, real ? value.compare(ir::Compare::Ltu, 0) : value.asSigned() < 0);
}

void writeResult(Context& context, const Result& result, const Expr& value, bool extended) {
  context.write(result.reg, value);
  if (!result.setsFlags) return;
  writeZeroAndSign(context, value, extended);
  clearFlags(context, {Flag::Carry, Flag::Overflow, Flag::SecondCarry});
}

Expr testFlags(Context& context, std::string_view condition) {
  const auto* found = std::ranges::find(kConditions, condition, &Choice<Test>::name);
  if (found == std::end(kConditions))
    context.fail(fmt::format("the condition {} is not supported", condition));
  return found->value({readFlag(context, Flag::Zero), readFlag(context, Flag::Sign),
                       readFlag(context, Flag::Carry), readFlag(context, Flag::Overflow)});
}

}  // namespace margay::sass::pre_volta
