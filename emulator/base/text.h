// The small operations on text that reading a listing is made of.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "emulator/base/scalars.h"

namespace margay::sass::text {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isUpper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool isLower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool isWordChar(char c) { return isDigit(c) || isUpper(c) || isLower(c) || c == '_'; }
constexpr bool isOpcodeChar(char c) { return isWordChar(c) || c == '.'; }
constexpr bool isLabelChar(char c) { return isOpcodeChar(c) || c == '$'; }
constexpr char toUpper(char c) { return isLower(c) ? static_cast<char>(c - 'a' + 'A') : c; }

inline bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> words) {
  for (const std::string_view candidate : words) {
    if (word == candidate) return true;
  }
  return false;
}

/// Without the spaces at either end.
std::string_view trim(std::string_view text);

/// Removes a prefix, and the spaces around it, if it is there.
bool take(std::string_view& text, std::string_view prefix);
/// Removes and returns the longest prefix of such characters.
std::string_view takeWhile(std::string_view& text, bool (*accepts)(char));

/// Empty unless all of the text is digits whose value fits.
std::optional<u64> toNumber(std::string_view digits, int base);
/// Hexadecimal after 0x, and otherwise decimal.
std::optional<u64> toNumber(std::string_view number);

/// The characters to insert, remove, replace or swap to make one word the other, ignoring case.
size_t distance(std::string_view a, std::string_view b);
/// Empty if there are no candidates.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);

/// Safe to put in a message: in quotes, cut short, and with control characters escaped.
std::string quote(std::string_view text);

}  // namespace margay::sass::text
