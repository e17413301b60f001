#include "runtime/plugin/plugin.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>

#include "runtime/base/status.h"

namespace margay::runtime {

Plugin::RunnerPlugins Plugin::gridStarts(const Device& /*device*/, GridPlan& /*plan*/) {
  return [this] { return std::shared_ptr<Plugin>(std::shared_ptr<void>(), this); };
}

Plugin* loadPlugin() {
  const char* path = secure_getenv(kPluginVariable);
  if (path == nullptr || *path == '\0') return nullptr;
  void* library = dlopen(path, RTLD_NOW | RTLD_NODELETE);
  void* entry = library != nullptr ? dlsym(library, "margay_plugin") : nullptr;
  try {
    if (entry == nullptr) throw std::runtime_error(dlerror());
    return reinterpret_cast<Plugin* (*)()>(entry)();
  } catch (const std::exception& error) {
    report(fmt::format("{}: {}", kPluginVariable, error.what()));
    throw Error(Status::InitializationError);
  }
}

}  // namespace margay::runtime
