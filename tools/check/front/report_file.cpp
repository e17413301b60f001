#include "tools/check/front/report_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <sstream>

#include "tools/cli/command.h"
#include "tools/text/printable.h"

namespace margay::tools::check {
namespace {

using Time = std::chrono::nanoseconds;

struct Format {
  std::string_view ending;
  std::string (*render)(const Outcome&);
};

constexpr Format kFormats[] = {
    {".sarif.json", sarifOf}, {".sarif", sarifOf}, {".json", jsonOf}, {".xml", junitOf}};

const char* rank() {
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && parseCount(value)) return value;
  }
  return "0";
}

std::string expanded(std::string_view name) {
  std::string result;
  for (; !name.empty(); name.remove_prefix(1)) {
    const char next = name.starts_with('%') && name.size() > 1 ? name[1] : '\0';
    const bool special = next == 'p' || next == 'r' || next == '%';
    result += next == 'p'   ? std::to_string(getpid())
              : next == 'r' ? rank()
                            : std::string(1, name[0]);
    name.remove_prefix(special ? 1 : 0);
  }
  return result;
}

Time timeOf(const timespec& time) { return std::chrono::seconds(time.tv_sec) + Time(time.tv_nsec); }

Time clockTime(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return timeOf(time);
}

/// When the launcher that runs this command among others started, if one does, through nothing but
/// shells. A report that has been written since is one of the others'.
std::optional<Time> launcherStart() {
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
    std::istringstream rest(line.substr(close + 1));
    const std::vector<std::string> fields(std::istream_iterator<std::string>(rest), {});
    if (fields.size() <= kStartField) return std::nullopt;
    if (std::ranges::any_of(kLaunchers,
                            [&](std::string_view each) { return name.starts_with(each); })) {
      const Time sinceBoot =
          Time(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK) * std::stoll(fields[kStartField]);
      return clockTime(CLOCK_REALTIME) - clockTime(CLOCK_BOOTTIME) + sinceBoot;
    }
    if (std::ranges::count(kShells, name) == 0) return std::nullopt;
    process = fields[kParentField];
  }
}

[[noreturn]] void failToWrite(Failure::Status status, const std::string& path) {
  throw Failure(status,
                fmt::format("cannot write '{}': {}", printable(path), std::strerror(errno)));
}

}  // namespace

ReportFile::ReportFile(std::string_view name) {
  const auto* format = std::ranges::find_if(
      kFormats, [&](const Format& each) { return name.ends_with(each.ending); });
  if (format == std::end(kFormats)) {
    throw Failure(Failure::Status::Usage,
                  fmt::format("--report: '{}' does not end in .json, .xml (JUnit) or .sarif",
                              printable(name)));
  }
  stem_ = expanded(name.substr(0, name.size() - format->ending.size()));
  ending_ = format->ending;
  render_ = format->render;
}

void ReportFile::claim() {
  constexpr mode_t kMode = 0666;
  const std::optional<Time> since = launcherStart();
  for (u32 number = 1;; ++number) {
    path_ = stem_ + (number == 1 ? "" : fmt::format(".{}", number)) + ending_;
    file_.emplace(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, kMode));
    if (file_->get() < 0) failToWrite(Failure::Status::Usage, path_);
    if (flock(file_->get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) continue;
    struct stat status {};
    fstat(file_->get(), &status);
    if (!since || status.st_size == 0 || timeOf(status.st_mtim) < *since) return;
  }
}

void ReportFile::write(const Outcome& outcome) const {
  const std::string text = render_(outcome);
  std::ofstream file(path_, std::ios::binary);
  file << text;
  file.close();
  if (!file) failToWrite(Failure::Status::Internal, path_);
}

}  // namespace margay::tools::check
