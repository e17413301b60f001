#include "emulator/base/edit_distance.h"

#include <algorithm>
#include <array>

#include "emulator/base/text.h"

namespace margay {

size_t editDistance(std::string_view a, std::string_view b) {
  constexpr size_t kLongestCompared = 32;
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

std::string_view nearestWord(std::string_view word, std::span<const std::string_view> candidates) {
  const auto rank = [&](std::string_view candidate) {
    const auto differs =
        std::mismatch(word.begin(), word.end(), candidate.begin(), candidate.end());
    return std::pair(editDistance(word, candidate), word.end() - differs.first);
  };
  const auto best = std::min_element(candidates.begin(), candidates.end(),
                                     [&](auto a, auto b) { return rank(a) < rank(b); });
  return best == candidates.end() ? std::string_view() : *best;
}

}  // namespace margay
