#include "runtime/base/error_log.h"

#include <fmt/core.h>
#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>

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

using Callbacks = std::map<Handle, std::pair<LogCallback, void*>>;

/// It is held while they are called, so that none is called once it has been removed.
constinit std::recursive_mutex callbacksMutex;
constinit std::atomic<Callbacks*> callbacks = nullptr;

void tellCallbacks(const std::string& message) {
  constexpr int kErrorLevel = 0;
  const std::lock_guard lock(callbacksMutex);
  for (const auto& [handle, listener] : Callbacks(*callbacks))
    listener.first(listener.second, kErrorLevel, std::string(message).data(), message.size());
}

}  // namespace

Handle addLogCallback(LogCallback callback, void* data) {
  const std::lock_guard lock(callbacksMutex);
  if (callbacks == nullptr) callbacks = new Callbacks;
  return callbacks.load()->emplace(newHandle(), std::pair(callback, data)).first->first;
}

void removeLogCallback(Handle handle) {
  const std::lock_guard lock(callbacksMutex);
  require(callbacks != nullptr && callbacks.load()->erase(handle) != 0);
}

void logFailedCall(Status status) {
  static std::FILE* const log = openLog();
  if ((log == nullptr && callbacks == nullptr) || status == Status::NotReady) return;
  const std::string message = fmt::format("Returning {} ({}): {}", static_cast<int>(status),
                                          nameOf(status), descriptionOf(status));
  // After the driver has gone, so have the program's objects.
  if (callbacks != nullptr && status != Status::CudartUnloading) tellCallbacks(message);
  if (log == nullptr) return;
  timespec now{};
  std::tm time{};
  clock_gettime(CLOCK_REALTIME, &now);
  localtime_r(&now.tv_sec, &time);
  std::fprintf(log, "[%02d:%02d:%02d.%03ld][%lu][CUDA][E] %s\n", time.tm_hour, time.tm_min,
               time.tm_sec, now.tv_nsec / 1'000'000, pthread_self(), message.c_str());
  std::fflush(log);
}

}  // namespace margay::runtime
