#include "tools/process/parallel_job.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
namespace margay::tools {
namespace {

JobTime clockTime(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return timeOf(time);
}

}  // namespace

const char* jobRank() {
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && toUnsigned(value)) return value;
  }
  return "0";
}

std::optional<JobTime> jobStart() {
  constexpr std::string_view kLaunchers[] = {"ctest",   "mpirun",          "mpiexec",
                                             "orterun", "orted",           "prterun",
                                             "prted",   "hydra_pmi_proxy", "slurmstepd"},
                             kShells[] = {"sh", "dash", "bash", "env", "timeout"};
  constexpr size_t kParentField = 1, kStartField = 19;
  for (std::string process = std::to_string(getppid());;) {
    std::string line;
    std::getline(std::ifstream("/proc/" + process + "/stat"), line);
    const size_t open = line.find('('), close = line.rfind(')');
    if (close == std::string::npos) return std::nullopt;
    const std::string name = line.substr(open + 1, close - open - 1);
    const auto fields = split(trim(std::string_view(line).substr(close + 1)), ' ');
    if (fields.size() <= kStartField) return std::nullopt;
    if (std::ranges::any_of(kLaunchers,
                            [&](std::string_view each) { return name.starts_with(each); })) {
      const JobTime sinceBoot = JobTime(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK) *
                                toNumber<s64>(fields[kStartField]).value_or(0);
      return clockTime(CLOCK_REALTIME) - clockTime(CLOCK_BOOTTIME) + sinceBoot;
    }
    if (std::ranges::count(kShells, name) == 0) return std::nullopt;
    process = fields[kParentField];
  }
}

}  // namespace margay::tools
