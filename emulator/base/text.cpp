#include "emulator/base/text.h"

#include <fmt/core.h>

#include "emulator/base/scalars.h"

namespace margay {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

bool take(std::string_view& text, std::string_view prefix) {
  const std::string_view trimmed = trim(text);
  if (!trimmed.starts_with(prefix)) return false;
  text = trim(trimmed.substr(prefix.size()));
  return true;
}

std::string_view takeWord(std::string_view& text) {
  text = trim(text);
  const std::string_view word = text.substr(0, text.find_first_of(kSpaces));
  text = trim(text.substr(word.size()));
  return word;
}

std::string_view takeWhile(std::string_view& text, bool (*accepts)(char)) {
  const auto end = std::find_if_not(text.begin(), text.end(), accepts);
  const std::string_view taken = text.substr(0, static_cast<size_t>(end - text.begin()));
  text.remove_prefix(taken.size());
  return taken;
}

std::string quote(std::string_view text) {
  constexpr size_t kLongestQuoted = 100;
  std::string quoted = "'";
  for (const char c : text.substr(0, kLongestQuoted)) {
    const auto byte = static_cast<u8>(c);
    quoted += byte < ' ' || byte > '~' ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return quoted + (text.size() > kLongestQuoted ? "...'" : "'");
}

}  // namespace margay
