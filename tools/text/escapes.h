// Text from programs and users, as it must be written to stay text in a report.
#pragma once

#include <string>
#include <string_view>

namespace margay::tools {

/// A program's names and paths need not be UTF-8. A byte that is not is taken for Latin-1.
std::string asUtf8(std::string_view text);
/// For an element or an attribute, of XML or HTML. What XML cannot hold becomes U+FFFD.
std::string xmlText(std::string_view text);

}  // namespace margay::tools
