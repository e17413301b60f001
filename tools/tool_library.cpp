// The entry point of libmargay_tools.so, which the runtime loads into a program that is watched.
#include <atomic>
#include <cstdlib>

#include "tools/check/agent/checker.h"
#include "tools/debug/agent/agent.h"
#include "tools/process/tool_folder.h"
#include "tools/profile/profiler.h"

namespace margay::tools {
namespace {

constinit std::atomic<check::Checker*> checker = nullptr;

runtime::Plugin* makePlugin() {
  if (const char* folder = std::getenv(kCheckFolderVariable))
    return checker = new check::Checker(folder);
  if (const char* folder = std::getenv(kDebugFolderVariable)) return debug::makeAgent(folder);
  if (const char* folder = std::getenv(kProfileFolderVariable))
    return profile::makeProfiler(folder);
  throw std::runtime_error("this library is for margay check, debug and profile to load");
}

}  // namespace
}  // namespace margay::tools

/// A process has one report and one debugger, so all its systems get the same plugin.
extern "C" [[gnu::visibility("default")]] margay::runtime::Plugin* margay_plugin() {
  static margay::runtime::Plugin* const plugin = [caller = __builtin_return_address(0)] {
    margay::tools::check::hideLibraryAt(caller);
    return margay::tools::makePlugin();
  }();
  return plugin;
}

/// For a test runner, before it asks what has been found.
extern "C" [[gnu::visibility("default")]] void margay_flush_findings() {
  if (margay::tools::check::Checker* checker = margay::tools::checker) checker->flush();
}
