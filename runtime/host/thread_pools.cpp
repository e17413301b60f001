#include "runtime/host/thread_pools.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "runtime/base/status.h"

namespace margay::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char* kModule = "libmargay_thread_pool.so";

constinit std::atomic<MakeThreadPool> maker = nullptr;

/// That of the file which holds this code. The loader's name for it may be a link, or relative to a
/// folder that the program has left.
fs::path ownFolder() {
  const auto here = reinterpret_cast<u64>(&loadThreadPools);
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    u64 start = 0, end = 0;
    char dash = 0;
    std::istringstream(line) >> std::hex >> start >> dash >> end;
    if (here >= start && here < end) return fs::path(line.substr(line.find('/'))).parent_path();
  }
  return {};
}

/// This code is in lib/margay/, in lib/ or in bin/.
fs::path modulePath() {
  const fs::path folder = ownFolder();
  std::error_code ignored;
  for (const char* way : {".", "../lib/margay"}) {
    if (fs::exists(folder / way / kModule, ignored)) return folder / way / kModule;
  }
  return folder / "margay" / kModule;
}

}  // namespace

void loadThreadPools() {
  if (maker != nullptr) return;
  if (void* module = dlopen(modulePath().c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE))
    maker = reinterpret_cast<MakeThreadPool>(dlsym(module, kMakeThreadPool));
}

std::unique_ptr<ThreadPool> makeThreadPool(u32 threads) {
  loadThreadPools();
  if (maker != nullptr) return std::unique_ptr<ThreadPool>(maker.load()(static_cast<int>(threads)));
  report(fmt::format("cannot load {}\n  Keep Margay's lib folder whole.", dlerror()));
  throw Error(Status::InitializationError);
}

}  // namespace margay::runtime
