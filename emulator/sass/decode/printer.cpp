// Spells operands and instructions as nvdisasm does.
#include "emulator/sass/decode/printer.h"

#include <fmt/format.h>

#include <cmath>

namespace margay::sass {
namespace {

std::string dotted(const Words& words) {
  std::string text;
  for (std::string_view word : words) text.append(".").append(word);
  return text;
}

std::string registerName(std::string_view file, u32 number) {
  return std::string(file) + (number == kZeroRegister ? "Z" : std::to_string(number));
}

std::string predicateName(bool uniform, u32 number) {
  return (uniform ? "UP" : "P") + (number == kTruePredicate ? "T" : std::to_string(number));
}

std::string hex(s64 value) { return fmt::format("{:#x}", value); }

struct FloatLayout {
  u32 exponentBits;
  u32 fractionBits;
};
constexpr FloatLayout kFloatLayouts[] = {{5, 10}, {8, 7}, {8, 23}, {11, 52}};

/// nvdisasm ends with a space the values that it spells by name, and negative zero. It calls
/// every NaN quiet unless it is a double.
std::string floatText(FloatFormat format, u64 bits) {
  const auto [exponentBits, fractionBits] = kFloatLayouts[static_cast<size_t>(format)];
  const u64 fraction = bits & lowBits(fractionBits);
  const u64 exponent = bits >> fractionBits & lowBits(exponentBits);
  const bool negative = (bits >> (fractionBits + exponentBits) & 1) != 0;
  if (exponent == lowBits(exponentBits)) {
    const bool quiet = format != FloatFormat::F64 || fraction >> (fractionBits - 1) != 0;
    return fmt::format("{}{} ", negative ? '-' : '+',
                       fraction == 0 ? "INF"
                       : quiet       ? "QNAN"
                                     : "SNAN");
  }
  if (exponent == 0 && fraction == 0) return negative ? "-0.0 " : "0";

  const u64 significand = exponent == 0 ? fraction << 1 : fraction | u64{1} << fractionBits;
  const int scale = static_cast<int>(exponent - lowBits(exponentBits - 1) - fractionBits);
  const double magnitude = std::ldexp(static_cast<double>(significand), scale);
  const double value = negative ? -magnitude : magnitude;
  return magnitude >= 1e9 ? fmt::format("{:.20e}", value) : fmt::format("{:.20g}", value);
}

/// What stands between the brackets of an address.
std::string addressText(const Operand& operand, const Words& baseSuffixes) {
  std::string text;
  auto add = [&](const std::string& term) { text += (text.empty() ? "" : "+") + term; };
  if (operand.base) add(registerName("R", *operand.base) + dotted(baseSuffixes));
  if (operand.uniform) add(registerName("UR", *operand.uniform));
  if (operand.value != 0 || text.empty()) add(hex(operand.value));
  return text;
}

std::string constantText(const Operand& operand) {
  const std::string address = addressText(operand, {});
  const std::string_view gap = operand.spaced ? " " : "";
  if (operand.name.empty()) return fmt::format("c[{}]{}[{}]", hex(operand.number), gap, address);
  return fmt::format("{}[{}]{}[{}]", operand.name, registerName("UR", operand.number), gap,
                     address);
}

std::string memoryText(const Operand& operand) {
  std::string text(operand.name);
  if (operand.descriptor) {
    text = fmt::format("{}[{}]", text.empty() ? "desc" : text,
                       registerName("UR", *operand.descriptor));
  }
  text += "[" + addressText(operand, operand.suffixes) + "]";
  return operand.base ? text : text + dotted(operand.suffixes);
}

std::string setText(u64 members) {
  std::string text;
  for (int member = 63; member >= 0; --member) {
    if ((members >> member & 1) != 0) text += (text.empty() ? "" : ",") + std::to_string(member);
  }
  return "{" + text + "}";
}

/// The operand without its signs and suffixes.
std::string bareText(const Operand& operand) {
  switch (operand.kind) {
    case OperandKind::Register: return registerName("R", operand.number);
    case OperandKind::UniformRegister: return registerName("UR", operand.number);
    case OperandKind::Predicate: return predicateName(false, operand.number);
    case OperandKind::UniformPredicate: return predicateName(true, operand.number);
    case OperandKind::Barrier: return "B" + std::to_string(operand.number);
    case OperandKind::Integer:
      if (operand.isUnsigned) return fmt::format("{:#x}", static_cast<u64>(operand.value));
      return hex(operand.value);
    case OperandKind::Target: return hex(operand.value);
    case OperandKind::Float: return floatText(operand.format, operand.bits);
    case OperandKind::Constant: return constantText(operand);
    case OperandKind::Memory: return memoryText(operand);
    case OperandKind::Set: return setText(operand.bits);
    case OperandKind::SpecialRegister:
    case OperandKind::Name: break;
  }
  return std::string(operand.name);
}

}  // namespace

std::string print(const Operand& operand) {
  const bool predicate =
      operand.kind == OperandKind::Predicate || operand.kind == OperandKind::UniformPredicate;
  std::string text = bareText(operand);
  if (operand.enclosed) text += dotted(operand.suffixes);
  if (operand.absolute) text = "|" + text + "|";
  if (operand.inverted) text.insert(0, 1, predicate ? '!' : '~');
  if (operand.negated) text.insert(0, 1, '-');
  if (operand.reuse) text += ".reuse";
  return operand.kind == OperandKind::Memory || operand.enclosed ? text
                                                                 : text + dotted(operand.suffixes);
}

std::string printOpcode(const Instruction& instruction) {
  return std::string(instruction.mnemonic) + dotted(instruction.modifiers);
}

std::string print(const Instruction& instruction) {
  const Guard& guard = instruction.guard;
  std::string text;
  if (!guard.always()) {
    text = fmt::format("@{}{} ", guard.inverted ? "!" : "",
                       predicateName(guard.uniform, guard.number));
  }
  text += printOpcode(instruction);
  for (const Operand& operand : instruction.operands) {
    text += operand.joined || &operand == instruction.operands.data() ? " " : ", ";
    text += print(operand);
  }
  if (text.ends_with(' ')) text.pop_back();
  return text;
}

}  // namespace margay::sass
