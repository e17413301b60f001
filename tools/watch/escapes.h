// Text from programs and users, as it must be written to stay text in a report.
#pragma once

#include <string>
#include <string_view>

namespace margay::tools {

// Both take a byte that is not UTF-8 for Latin-1.
/// With its quotation marks.
std::string jsonString(std::string_view text);
/// For an element or an attribute. What XML cannot hold becomes U+FFFD.
std::string xmlText(std::string_view text);

}  // namespace margay::tools
