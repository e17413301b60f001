#include "emulator/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace margay::sass::text {
namespace {

constexpr size_t kLongestCompared = 32;
constexpr size_t kLongestQuoted = 100;

}  // namespace

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  if (first == std::string_view::npos) return text.substr(text.size());
  return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

bool take(std::string_view& text, std::string_view prefix) {
  const std::string_view trimmed = trim(text);
  if (!trimmed.starts_with(prefix)) return false;
  text = trim(trimmed.substr(prefix.size()));
  return true;
}

std::string_view takeWhile(std::string_view& text, bool (*accepts)(char)) {
  const auto end = std::find_if_not(text.begin(), text.end(), accepts);
  const std::string_view taken = text.substr(0, static_cast<size_t>(end - text.begin()));
  text.remove_prefix(taken.size());
  return taken;
}

std::optional<u64> toNumber(std::string_view digits, int base) {
  u64 value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

std::optional<u64> toNumber(std::string_view number) {
  const bool hexadecimal = number.starts_with("0x") || number.starts_with("0X");
  return hexadecimal ? toNumber(number.substr(2), 16) : toNumber(number, 10);
}

size_t distance(std::string_view a, std::string_view b) {
  a = a.substr(0, kLongestCompared);
  b = b.substr(0, kLongestCompared);
  const auto same = [&](size_t i, size_t j) { return toUpper(a[i - 1]) == toUpper(b[j - 1]); };
  std::array<std::array<size_t, kLongestCompared + 1>, kLongestCompared + 1> cost{};
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& best = cost[i][j];
      best = i + j;
      if (i == 0 || j == 0) continue;
      best = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        best = std::min(best, cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size()][b.size()];
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  const auto rank = [&](std::string_view candidate) {
    const auto differs =
        std::mismatch(word.begin(), word.end(), candidate.begin(), candidate.end());
    return std::pair(distance(word, candidate), word.end() - differs.first);
  };
  const auto best = std::min_element(candidates.begin(), candidates.end(),
                                     [&](auto a, auto b) { return rank(a) < rank(b); });
  return best == candidates.end() ? std::string_view() : *best;
}

std::string quote(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text.substr(0, kLongestQuoted)) {
    const auto byte = static_cast<u8>(c);
    quoted += byte < ' ' || byte > '~' ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return quoted + (text.size() > kLongestQuoted ? "...'" : "'");
}

}  // namespace margay::sass::text
