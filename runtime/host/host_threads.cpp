#include "runtime/host/host_threads.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <utility>

#include "emulator/base/scalars.h"
#include "runtime/host/cpu_time.h"

namespace margay::runtime {
namespace {

namespace fs = std::filesystem;

bool sleepsUntilWoken(const fs::path& thread) {
  std::ifstream call(thread / "syscall");
  long number = 0;
  u64 address = 0, operation = 0, expected = 0, timeout = 0;
  call >> number >> std::hex >> address >> operation >> expected >> timeout;
  const u64 command = operation & static_cast<u32>(FUTEX_CMD_MASK);
  if (!call || number != SYS_futex || timeout != 0) return false;
  if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) return false;
  // Another process can wake a futex that is not private, unless it is pthread_join's, which holds
  // the id of a thread.
  std::error_code ignored;
  return (operation & FUTEX_PRIVATE_FLAG) != 0 ||
         fs::exists(thread.parent_path() / std::to_string(expected), ignored);
}

std::string switchCounts(const fs::path& thread) {
  std::ifstream status(thread / "status");
  std::string counts;
  for (std::string line; std::getline(status, line);) {
    if (line.find("ctxt_switches") != std::string::npos) counts += line;
  }
  return counts;
}

bool anyOtherRunnable() {
  std::error_code error;
  for (fs::directory_iterator thread("/proc/self/task", error), end; !error && thread != end;
       thread.increment(error)) {
    std::string fields;
    std::getline(std::ifstream(thread->path() / "stat"), fields);
    // The state follows the thread's name, which may hold anything.
    const size_t name = fields.rfind(')');
    if (name != std::string::npos && fields.compare(name, 3, ") R") == 0 &&
        std::stoi(fields) != gettid())
      return true;
  }
  return false;
}

Clock::duration cpuTimeOfOthers() { return cpuTime(CLOCK_PROCESS_CPUTIME_ID) - cpuTime(); }

}  // namespace

HostStopwatch::HostStopwatch() : cpu_(cpuTimeOfOthers()) {}

Clock::duration HostStopwatch::read() {
  const Clock::time_point wallBefore = std::exchange(wall_, Clock::now());
  const Clock::duration cpuBefore = std::exchange(cpu_, cpuTimeOfOthers());
  const Clock::duration passed = wall_ - wallBefore;
  return total_ += anyOtherRunnable() ? std::min(passed, cpu_ - cpuBefore) : passed;
}

std::optional<Sleepers> findSleepers(const std::set<pid_t>& excepted) {
  itimerval alarm{};
  getitimer(ITIMER_REAL, &alarm);
  if (timerisset(&alarm.it_value)) return std::nullopt;
  Sleepers sleepers;
  std::error_code error;
  for (fs::directory_iterator thread("/proc/self/task", error), end; !error && thread != end;
       thread.increment(error)) {
    const pid_t id = std::stoi(thread->path().filename());
    if (excepted.contains(id)) continue;
    sleepers[id] = switchCounts(*thread);
    if (sleepers[id].empty() || !sleepsUntilWoken(*thread)) return std::nullopt;
  }
  return error ? std::nullopt : std::optional(std::move(sleepers));
}

}  // namespace margay::runtime
