// Reads numbers from text. Each function gives nothing if there is no number, or it does not fit.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

#include "emulator/base/scalars.h"

namespace margay {

/// Removes the number that begins a text. An integer may be given a base other than 10.
template <class Number, class... Base>
std::optional<Number> takeNumber(std::string_view& text, Base... base) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  return value;
}

/// The same, for a text that holds nothing else.
template <class Number, class... Base>
std::optional<Number> toNumber(std::string_view text, Base... base) {
  const std::optional<Number> value = takeNumber<Number>(text, base...);
  return text.empty() ? value : std::nullopt;
}

/// Hexadecimal after 0x, and otherwise decimal.
template <class Unsigned = u64>
std::optional<Unsigned> toUnsigned(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  return hexadecimal ? toNumber<Unsigned>(text.substr(2), 16) : toNumber<Unsigned>(text);
}

}  // namespace margay
