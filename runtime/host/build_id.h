// What tells this build of Margay from every other.
#pragma once

#include <string_view>

namespace margay::runtime {

/// The linker's hash of the library or program that holds this code. Empty if it has none.
std::string_view buildId();

}  // namespace margay::runtime
