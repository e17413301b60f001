// Text files as editors and shells save them, brought into one form.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace margay {

/// UTF-8 without a byte-order mark, in which every line ends with LF. `raw` may be UTF-8 or, with
/// its mark, UTF-16, and its lines may end with LF, CRLF or CR. Throws CodeError for broken UTF-16.
std::string plainText(std::string_view raw);

/// The lines of `plainText(raw)`, without their ends.
std::vector<std::string> plainLines(std::string_view raw);

}  // namespace margay
