// The phrases in which findings give sizes and offsets.
#pragma once

#include <string>

#include "tools/check/finding.h"

namespace margay::tools::check {

/// "an 800-byte", "a 4-byte".
std::string sized(u64 bytes);
/// "1 byte", "0 bytes".
std::string bytesText(u64 bytes);
/// Where an access of `size` bytes lies: "4 bytes past an 800-byte allocation".
std::string relativeTo(const Subject& subject, u64 size);

}  // namespace margay::tools::check
