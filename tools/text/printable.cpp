#include "tools/text/printable.h"

#include <fmt/core.h>

#include "emulator/base/symbol_name.h"

namespace margay::tools {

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

std::string counted(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string addressText(Isa isa, u32 position) {
  return isa == Isa::Sass ? fmt::format("{:#06x}", position) : std::to_string(position);
}

}  // namespace margay::tools
