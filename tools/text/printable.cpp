#include "tools/text/printable.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include "emulator/base/symbol_name.h"

namespace margay::tools {

constexpr std::string_view kSpaces = " \t\r\n";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::string_view takeWord(std::string_view& text) {
  text = trimmed(text);
  const std::string_view word = text.substr(0, text.find_first_of(kSpaces));
  text = trimmed(text.substr(word.size()));
  return word;
}

std::optional<u64> parseCount(std::string_view text) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  u64 value = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (hex ? 2 : 0), text.end(), value, hex ? 16 : 10);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

std::string_view baseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<u8>(c);
    result += byte < ' ' || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return result;
}

std::string displayName(std::string_view mangled) {
  return printable(demangle(std::string(mangled)));
}

std::string addressText(Isa isa, u32 position) {
  return isa == Isa::Sass ? fmt::format("{:#06x}", position) : std::to_string(position);
}

InstructionText::InstructionText(std::string_view text) : opcode(takeWord(text)) {
  if (opcode.starts_with('@')) {
    inverted = opcode.starts_with("@!");
    guard = opcode.substr(inverted ? 2 : 1);
    opcode = takeWord(text);
  }
  mnemonic = opcode.substr(0, opcode.find('.'));
  operands = text;
}

bool InstructionText::isCall() const {
  return mnemonic == "call" || mnemonic == "CALL" || mnemonic == "CAL" || mnemonic == "JCAL";
}

}  // namespace margay::tools
