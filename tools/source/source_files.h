// The source files that line tables name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "emulator/base/scalars.h"

namespace margay::tools {

inline constexpr const char* kLineInfoHint = "build with nvcc -lineinfo to see source lines";

/// Reads each file once: from its recorded path, or else by its name in the current folder.
class SourceFiles {
 public:
  static constexpr u64 kMaxFileBytes = u64{64} << 20;

  /// Printable, with tabs expanded. Empty if there is no such regular file within the limit.
  const std::vector<std::string>& lines(const std::string& path);
  /// Lines count from 1. Empty if it is missing.
  std::string_view line(const std::string& path, u32 number);
  /// What to do about a file that has no lines.
  static std::string missingHint(const std::string& path);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace margay::tools
