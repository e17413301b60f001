// The limits that this process's control groups put on it, in version 1 or 2.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "emulator/base/scalars.h"

namespace margay::runtime {

/// Each answer is the tightest among the process's groups and their ancestors, or nothing if none
/// of them has a limit.
class Cgroups {
 public:
  /// `root` is where `proc` and the mount points are.
  explicit Cgroups(const std::filesystem::path& root = "/");

  /// The CPUs that the bandwidth amounts to, rounded up.
  std::optional<u64> cpus() const;
  std::optional<u64> memoryLimit() const;
  /// The limit, less what is in use and cannot be reclaimed.
  std::optional<u64> availableMemory() const;

 private:
  std::vector<std::filesystem::path> cpuGroups_, memoryGroups_;
};

/// The number after a word in one of the kernel's files, or with no word the file's first.
std::optional<u64> numberIn(const std::filesystem::path& file, std::string_view label = "");

}  // namespace margay::runtime
