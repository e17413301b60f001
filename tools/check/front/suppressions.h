// Findings that the user has chosen not to hear of. docs/checking.md gives the format.
#pragma once

#include <optional>

#include "tools/check/finding.h"

namespace margay::tools::check {

class Suppressions {
 public:
  static constexpr size_t kMaxFileBytes = 1 << 20;
  static constexpr size_t kMaxPatternBytes = 4096;

  /// Adds a file's. Throws Failure, which gives the line and the column of a mistake.
  void read(const std::string& path);
  bool cover(const Finding& finding) const;

  struct Rule {
    std::string what;  ///< A kind, a tool or `*`.
    std::optional<std::string> kernel, file, allocation;
    std::optional<u32> line;
  };

 private:
  std::vector<Rule> rules_;
};

}  // namespace margay::tools::check
