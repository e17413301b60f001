// A kernel's name at a length that fits a line of statistics.
#pragma once

#include <string>

namespace margay::runtime {

/// A signature of up to 60 characters stays as it is. A longer one loses its result, its
/// parameters, its scopes and its lambdas, and then whatever lies past 100 characters.
std::string shortName(const std::string& signature);

}  // namespace margay::runtime
