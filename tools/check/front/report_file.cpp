#include "tools/check/front/report_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "tools/process/failure.h"
#include "tools/process/parallel_job.h"
#include "tools/text/printable.h"

namespace margay::tools::check {
namespace {

struct Format {
  std::string_view ending;
  std::string (*render)(const Outcome&);
};

constexpr Format kFormats[] = {
    {".sarif.json", sarifOf}, {".sarif", sarifOf}, {".json", jsonOf}, {".xml", junitOf}};

std::string expanded(std::string_view name) {
  std::string result;
  for (; !name.empty(); name.remove_prefix(1)) {
    const char next = name.starts_with('%') && name.size() > 1 ? name[1] : '\0';
    const bool special = next == 'p' || next == 'r' || next == '%';
    result += next == 'p'   ? std::to_string(getpid())
              : next == 'r' ? jobRank()
                            : std::string(1, name[0]);
    name.remove_prefix(special ? 1 : 0);
  }
  return result;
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
    failUsage(fmt::format("--report: '{}' does not end in .json, .xml (JUnit) or .sarif",
                          printable(name)));
  }
  stem_ = expanded(name.substr(0, name.size() - format->ending.size()));
  ending_ = format->ending;
  render_ = format->render;
}

void ReportFile::claim() {
  constexpr mode_t kMode = 0666;
  // A report that has been written since is that of another command of the job.
  const std::optional<JobTime> since = jobStart();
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
