#include "runtime/base/error_log.h"

#include <fmt/core.h>
#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace margay::runtime {
namespace {

std::FILE* openLog() {
  const char* name = secure_getenv("CUDA_LOG_FILE");
  if (name == nullptr || *name == '\0') return nullptr;
  if (std::strcmp(name, "stdout") == 0) return stdout;
  if (std::strcmp(name, "stderr") == 0) return stderr;
  std::FILE* file = std::fopen(name, "ae");
  if (file == nullptr)
    report(fmt::format("CUDA_LOG_FILE: cannot write to '{}': {}", name, std::strerror(errno)));
  return file;
}

}  // namespace

void logFailedCall(Status status) {
  static std::FILE* const log = openLog();
  if (log == nullptr || status == Status::NotReady) return;
  timespec now{};
  std::tm time{};
  clock_gettime(CLOCK_REALTIME, &now);
  localtime_r(&now.tv_sec, &time);
  std::fprintf(log, "[%02d:%02d:%02d.%03ld][%lu][CUDA][E] Returning %d (%s): %s\n", time.tm_hour,
               time.tm_min, time.tm_sec, now.tv_nsec / 1'000'000, pthread_self(),
               static_cast<int>(status), nameOf(status), descriptionOf(status));
  std::fflush(log);
}

}  // namespace margay::runtime
