// How alike two words are, for suggesting what a misspelt one was meant to be.
#pragma once

#include <span>
#include <string_view>

namespace margay {

/// The characters to insert, remove, replace or swap to make one word the other, ignoring case.
size_t editDistance(std::string_view a, std::string_view b);
/// Empty if there are no candidates.
std::string_view nearestWord(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace margay
