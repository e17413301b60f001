#include "runtime/kernel/perf_map.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "runtime/base/status.h"

namespace margay::runtime {
namespace {

constinit std::atomic<int> file = -1;

}  // namespace

void openPerfMap() {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  // Anyone can make files there, so one that exists is replaced and never written through.
  unlink(path.c_str());
  file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
  if (file < 0) report(fmt::format("cannot create {}: {}", path, std::strerror(errno)));
}

void addToPerfMap(std::span<const u8> code, std::string name) {
  if (file < 0) return;
  std::ranges::replace(name, '\n', ' ');
  const std::string line = fmt::format(
      "{:x} {:x} {}\n", reinterpret_cast<std::uintptr_t>(code.data()), code.size(), name);
  if (write(file, line.data(), line.size()) < 0)
    report(fmt::format("cannot add to the perf map: {}", std::strerror(errno)));
}

}  // namespace margay::runtime
