// Draws words from a pattern, for property tests and for comparisons with nvdisasm.
#pragma once

#include <functional>

#include "emulator/sass/decode/table/pattern.h"

namespace margay::sass::table {

/// Takes one random path through the pattern. Its tests can contradict each other, so the word is
/// likely to match but not certain to.
Word drawWord(const Pattern& pattern, const std::function<u64()>& random);

}  // namespace margay::sass::table
