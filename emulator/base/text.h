// Small operations on ASCII text, which do not depend on the locale.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace margay {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isUpper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool isLower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool isWordChar(char c) { return isDigit(c) || isUpper(c) || isLower(c) || c == '_'; }
constexpr bool isOpcodeChar(char c) { return isWordChar(c) || c == '.'; }
constexpr bool isLabelChar(char c) { return isOpcodeChar(c) || c == '$'; }
constexpr char toUpper(char c) { return isLower(c) ? static_cast<char>(c - 'a' + 'A') : c; }
constexpr char toLower(char c) { return isUpper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

inline bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

inline constexpr std::string_view kSpaces = " \t\r\n";

/// Without the spaces at either end.
constexpr std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

/// The parts between separators, each trimmed.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Removes a prefix, and the spaces around it, if it is there.
bool take(std::string_view& text, std::string_view prefix);
/// Removes and returns the first word, and removes the spaces around it.
std::string_view takeWord(std::string_view& text);
/// Removes and returns the longest prefix of such characters.
std::string_view takeWhile(std::string_view& text, bool (*accepts)(char));

/// Safe to put in a message: in quotes, cut short, and with control characters escaped.
std::string quote(std::string_view text);

}  // namespace margay
