#include "emulator/sass/listing/early_spelling.h"

#include "emulator/base/text.h"

namespace margay::sass {
namespace {

constexpr u32 kShortBits = 20;

/// These were printed in mixed case, with an underscore before the axis: SR_CTAid_X.
constexpr std::string_view kSpecialRegisters[] = {
    "SR_TID",      "SR_TID.X",  "SR_TID.Y",  "SR_TID.Z",   "SR_CTAID.X",  "SR_CTAID.Y",
    "SR_CTAID.Z",  "SR_NTID.X", "SR_NTID.Y", "SR_NTID.Z",  "SR_NCTAID.X", "SR_NCTAID.Y",
    "SR_NCTAID.Z", "SR_LANEID", "SR_VIRTID", "SR_PHYSID",  "SR_EQMASK",   "SR_LTMASK",
    "SR_LEMASK",   "SR_GTMASK", "SR_GEMASK", "SR_CLOCKLO", "SR_CLOCKHI",
};

void respellSpecialRegister(Operand& operand) {
  const auto same = [](char early, char now) {
    return toUpper(early) == now || (early == '_' && now == '.');
  };
  for (const std::string_view name : kSpecialRegisters) {
    if (std::equal(operand.name.begin(), operand.name.end(), name.begin(), name.end(), same))
      operand.name = name;
  }
}

/// A float was printed as the bits that are encoded: the top 20, or 32 in the 32I instructions.
void respellFloat(Operand& operand, FloatFormat format, bool isLong) {
  const u32 width = format == FloatFormat::F64 ? 64 : 32;
  const auto bits = static_cast<u64>(operand.value);
  const bool isShort = !isLong && operand.value < s64{1} << kShortBits &&
                       operand.value >= -(s64{1} << (kShortBits - 1));
  operand.kind = OperandKind::Float;
  operand.format = format;
  operand.bits = (isShort ? bits << (width - kShortBits) : bits) & lowBits(width);
  operand.value = 0;
}

void respellSubtraction(Instruction& instruction) {
  std::vector<Operand>& operands = instruction.operands;
  if (instruction.mnemonic != "IADD" || operands.size() != 3) return;
  if (operands[1].negated || !operands[2].negated) return;
  instruction.mnemonic = "ISUB";
  operands[2].negated = false;
}

/// A barrier's count of threads and its predicate were left out where they did nothing.
void respellBarrier(Instruction& instruction, u32 architecture) {
  if (instruction.mnemonic != "BAR" || !instruction.has("RED") || architecture > kFirstKepler)
    return;
  std::vector<Operand>& operands = instruction.operands;
  const size_t results = instruction.has("POPC") ? 1 : 2;
  if (operands.size() <= results) return;
  if (operands.back().kind != OperandKind::Predicate)
    operands.push_back({.kind = OperandKind::Predicate, .number = kTruePredicate});
  if (operands.size() == results + 2)
    operands.insert(operands.end() - 1, {.number = kZeroRegister});
}

/// A product's sign was on its second factor, and `b - a` was printed as `-a + b`.
void moveSigns(Instruction& instruction) {
  Operand &a = instruction.operands[1], &b = instruction.operands[2];
  if (isAnyOf(instruction.mnemonic, {"FMUL", "FFMA", "DMUL", "DFMA"}))
    a.negated ^= std::exchange(b.negated, false);
  if (instruction.mnemonic == "IADD" && a.negated && !b.negated &&
      b.kind != OperandKind::Register) {
    instruction.mnemonic = "ISUB";
    a.negated = false;
    std::swap(a, b);
  }
}

}  // namespace

void respell(Instruction& instruction, u32 architecture, std::optional<FloatFormat> immediates) {
  if (architecture >= kFirstMaxwell) return;
  for (Operand& operand : instruction.operands) {
    if (operand.kind == OperandKind::SpecialRegister) respellSpecialRegister(operand);
    if (operand.kind == OperandKind::Integer && immediates)
      respellFloat(operand, *immediates, instruction.mnemonic.ends_with("32I"));
  }
  respellSubtraction(instruction);
  respellBarrier(instruction, architecture);
}

bool isEarly(u32 architecture, std::string_view text, bool wordIsFirst) {
  const auto holds = [&](std::string_view part) { return text.find(part) != text.npos; };
  return architecture < kFirstMaxwell &&
         (wordIsFirst || holds("c [") || holds(" pt") || holds("id_"));
}

void respellEarly(Instruction& instruction) {
  std::vector<Operand>& operands = instruction.operands;
  // An immediate had a minus only where it was subtracted.
  if (instruction.mnemonic == "IADD" && operands.size() == 3 && !operands[1].negated &&
      operands[2].kind == OperandKind::Integer && operands[2].value < 0) {
    instruction.mnemonic = "ISUB";
    operands[2].value = static_cast<s64>(0 - static_cast<u64>(operands[2].value));
  }
  const bool isLong = instruction.mnemonic.ends_with("32I");
  for (Operand& operand : operands) {
    // A short immediate was printed without its sign.
    if (operand.kind == OperandKind::Integer && !isLong && operand.value >> (kShortBits - 1) == 1)
      operand.value -= s64{1} << kShortBits;
  }
  if (instruction.mnemonic.starts_with("PSET") && operands.size() >= 4)
    std::reverse(operands.end() - 3, operands.end());
  if (instruction.mnemonic == "NOP") operands.clear();
  if (operands.size() >= 3) moveSigns(instruction);
  if (isAnyOf(instruction.mnemonic, {"VSHL", "VSHR"}) && operands.size() >= 3 &&
      operands[2].kind == OperandKind::Integer) {
    const auto type = std::find(instruction.modifiers.rbegin(), instruction.modifiers.rend(), "U8");
    if (type != instruction.modifiers.rend()) *type = "U16";
  }
}

}  // namespace margay::sass
