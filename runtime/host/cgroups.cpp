#include "runtime/host/cgroups.h"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace margay::runtime {
namespace {

namespace fs = std::filesystem;

/// Version 1 gives a limit near 2^63 for none.
constexpr u64 kNoLimit = u64{1} << 62;

bool lists(const std::string& list, const std::string& item) {
  return (',' + list + ',').find(',' + item + ',') != std::string::npos;
}

/// The process's group in the hierarchy of a version 1 controller, or with none in version 2's.
std::optional<fs::path> membership(const fs::path& root, const std::string& controller) {
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(file, number, ':') &&
                                               std::getline(file, controllers, ':') &&
                                               std::getline(file, group);) {
    if (lists(controllers, controller)) return group;
  }
  return std::nullopt;
}

/// The folders of the process's groups and of their ancestors, as far up as they are mounted.
std::vector<fs::path> groupsOf(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> groups;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    std::istringstream fields(line);
    std::string word, top, mountPoint, type, options;
    fields >> word >> word >> word >> top >> mountPoint;
    while (fields >> word && word != "-") continue;
    fields >> type >> word >> options;
    if (type != "cgroup2" && (type != "cgroup" || !lists(options, controller))) continue;
    const std::optional<fs::path> group = membership(root, type == "cgroup" ? controller : "");
    if (!group) continue;
    groups.push_back(root / fs::path(mountPoint).relative_path());
    for (const fs::path& part : group->lexically_relative(top)) {
      if (part == "." || part == "..") break;
      groups.push_back(groups.back() / part);
    }
  }
  return groups;
}

template <class Limit>
std::optional<u64> tightest(const std::vector<fs::path>& groups, Limit limitOf) {
  std::optional<u64> least;
  for (const fs::path& group : groups) {
    if (const std::optional<u64> limit = limitOf(group))
      least = std::min(*limit, least.value_or(*limit));
  }
  return least;
}

std::optional<u64> cpusOf(const fs::path& group) {
  s64 quota = 0;
  s64 period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return (quota + period - 1) / period;
}

/// Past memory.high, a group with nothing to reclaim is throttled to a standstill.
std::optional<u64> memoryLimitOf(const fs::path& group) {
  u64 limit = kNoLimit;
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"})
    limit = std::min(limit, numberIn(group / file).value_or(limit));
  return limit != kNoLimit ? std::optional(limit) : std::nullopt;
}

std::optional<u64> availableMemoryOf(const fs::path& group) {
  const std::optional<u64> limit = memoryLimitOf(group);
  if (!limit) return std::nullopt;
  const std::optional<u64> version1 = numberIn(group / "memory.usage_in_bytes");
  u64 used = version1 ? *version1 : numberIn(group / "memory.current").value_or(0);
  const std::string prefix = version1 ? "total_" : "";
  for (const char* cache : {"active_file", "inactive_file", "slab_reclaimable"})
    used -= std::min(used, numberIn(group / "memory.stat", prefix + cache).value_or(0));
  return *limit - std::min(*limit, used);
}

}  // namespace

Cgroups::Cgroups(const fs::path& root)
    : cpuGroups_(groupsOf(root, "cpu")), memoryGroups_(groupsOf(root, "memory")) {}

std::optional<u64> Cgroups::cpus() const { return tightest(cpuGroups_, cpusOf); }
std::optional<u64> Cgroups::memoryLimit() const { return tightest(memoryGroups_, memoryLimitOf); }
std::optional<u64> Cgroups::availableMemory() const {
  return tightest(memoryGroups_, availableMemoryOf);
}

std::optional<u64> numberIn(const fs::path& file, std::string_view label) {
  std::ifstream text(file);
  for (std::string word; !label.empty() && word != label && text >> word;) continue;
  u64 number = 0;
  return text >> number ? std::optional(number) : std::nullopt;
}

}  // namespace margay::runtime
