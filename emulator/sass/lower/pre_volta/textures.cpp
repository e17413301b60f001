#include "emulator/sass/lower/pre_volta/textures.h"

#include "emulator/sass/lower/context.h"

namespace margay::sass::pre_volta {
namespace {

constexpr std::string_view kMnemonics[] = {"TEX", "TEXS", "TLD",  "TLDS", "TLD4", "TLD4S",
                                           "TXD", "TXQ",  "SULD", "SUST", "SURED"};

Operand integer(u64 value) {
  return {.kind = OperandKind::Integer, .value = static_cast<s64>(value)};
}

/// The first number is that of a word of bank 0, which holds the handle unless a register does.
void moderniseHandle(Instruction& instruction, bool inRegister) {
  std::vector<Operand>& operands = instruction.operands;
  const auto slot = std::ranges::find(operands, OperandKind::Integer, &Operand::kind);
  if (slot == operands.end()) return;
  if (inRegister) {
    operands.erase(slot);
  } else {
    operands.insert(slot, integer(0));
  }
}

/// The results are one run of registers, where Volta has the third and fourth in a run of their
/// own.
void splitResults(Instruction& instruction) {
  std::vector<Operand>& operands = instruction.operands;
  const auto first = std::ranges::find(operands, OperandKind::Register, &Operand::kind);
  if (first != operands.end())
    operands.insert(first, {.number = std::min(first->number + 2, kZeroRegister)});
}

/// The short forms already have two runs of each, and spell their mask as channels.
void lengthen(Instruction& instruction) {
  instruction.mnemonic.remove_suffix(1);
  instruction.modifiers.push_back("SCR");
  if (instruction.has("F16"))
    instruction.modifiers.push_back(std::erase(instruction.modifiers, "RTZ") != 0 ? "RZ" : "RN");
  if (instruction.mnemonic == "TLD4")
    instruction.operands.push_back({.kind = OperandKind::Name, .name = "2D"});
}

void maskChannels(Operand& channels) {
  u64 mask = 0;
  for (const char letter : channels.name) {
    const size_t channel = std::string_view("RGBA").find(letter);
    if (channel == std::string_view::npos) return;
    mask |= u64{1} << channel;
  }
  if (mask != 0) channels = integer(mask);
}

}  // namespace

bool usesTextureUnit(const Instruction& instruction) {
  return std::ranges::count(kMnemonics, instruction.mnemonic) != 0;
}

void moderniseTextureAccess(Instruction& instruction) {
  const auto drop = [&](std::initializer_list<std::string_view> hints) {
    for (const std::string_view hint : hints) std::erase(instruction.modifiers, hint);
  };
  if (instruction.operands.empty()) return;
  if (instruction.mnemonic.starts_with("SU")) {
    drop({"CG", "CS", "CI", "CV", "WT"});
    return moderniseHandle(instruction, false);
  }
  drop({"T", "P", "NDV"});
  // TLD4 names its channel first, and that may be B too.
  const auto channels =
      instruction.mnemonic.starts_with("TLD4") && !instruction.modifiers.empty() ? 1 : 0;
  moderniseHandle(instruction, std::count(instruction.modifiers.begin() + channels,
                                          instruction.modifiers.end(), "B") != 0);
  if (instruction.mnemonic.ends_with('S')) {
    maskChannels(instruction.operands.back());
    lengthen(instruction);
  } else {
    splitResults(instruction);
  }
  // Outside a pixel shader the level that is computed is the base.
  if (instruction.mnemonic == "TEX" && !instruction.has("LZ") && !instruction.has("LL"))
    instruction.modifiers.push_back("LZ");
}

}  // namespace margay::sass::pre_volta
