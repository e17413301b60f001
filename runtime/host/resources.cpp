#include "runtime/host/resources.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/host/cgroups.h"

namespace margay::runtime {
namespace {

constexpr u64 kUnlimited = RLIM_INFINITY;

/// Never destroyed: programs allocate while they exit.
const Cgroups& cgroups() {
  static const Cgroups& instance = *new Cgroups;
  return instance;
}

u64 physicalMemory() { return static_cast<u64>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)); }

u64 limitOf(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : kUnlimited;
}

/// `usage` names what counts against the limit, in the process's status.
u64 roomUnder(int resource, std::string_view usage) {
  const u64 limit = limitOf(resource);
  if (limit == kUnlimited) return limit;
  return limit - std::min(limit, numberIn("/proc/self/status", usage).value_or(0) << 10);
}

}  // namespace

u32 availableCpus() {
  cpu_set_t allowed;
  const auto count = static_cast<u64>(
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1);
  return static_cast<u32>(std::min(count, cgroups().cpus().value_or(count)));
}

u64 hostMemoryLimit() {
  return std::min({physicalMemory(), cgroups().memoryLimit().value_or(kUnlimited),
                   limitOf(RLIMIT_AS), limitOf(RLIMIT_DATA)});
}

u64 availableHostMemory() {
  const std::optional<u64> kibibytes = numberIn("/proc/meminfo", "MemAvailable:");
  return std::min(kibibytes ? *kibibytes << 10 : physicalMemory(),
                  cgroups().availableMemory().value_or(kUnlimited));
}

u64 committedMemory() {
  const auto kibibytes = [](std::string_view name) {
    return numberIn("/proc/self/status", name).value_or(0);
  };
  return (kibibytes("RssAnon:") + kibibytes("RssShmem:")) << 10;
}

std::optional<u64> availableAddresses() {
  const u64 room = std::min(roomUnder(RLIMIT_AS, "VmSize:"), roomUnder(RLIMIT_DATA, "VmData:"));
  return room != kUnlimited ? std::optional(room) : std::nullopt;
}

}  // namespace margay::runtime
