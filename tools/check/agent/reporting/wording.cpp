#include "tools/check/agent/reporting/wording.h"

#include <fmt/core.h>

#include "tools/text/printable.h"

namespace margay::tools::check {

std::string sized(u64 bytes) {
  const std::string digits = std::to_string(bytes);
  const bool teen =
      digits.size() % 3 == 2 && (digits.starts_with("11") || digits.starts_with("18"));
  return fmt::format("{} {}-byte", digits[0] == '8' || teen ? "an" : "a", digits);
}

std::string bytesText(u64 bytes) { return counted(bytes, "byte"); }

std::string relativeTo(const Subject& subject, u64 size) {
  const auto offset = static_cast<s64>(subject.address - subject.base);
  const auto distance = static_cast<u64>(offset);
  if (offset < 0) return fmt::format("{} before {}", bytesText(-distance), subject.description);
  if (distance >= subject.size)
    return fmt::format("{} past {}", bytesText(distance - subject.size), subject.description);
  if (size <= subject.size - distance)
    return fmt::format("at offset {} of {}", offset, subject.description);
  return fmt::format("from offset {} to {} past {}", offset,
                     bytesText(size - (subject.size - distance)), subject.description);
}

}  // namespace margay::tools::check
