// The entry point of libmargay_tools.so, which the runtime loads into a program that is watched.
#include <cstdlib>

#include "tools/check/agent/checker.h"
#include "tools/debug/agent/agent.h"
#include "tools/process/tool_folder.h"
#include "tools/profile/profiler.h"

extern "C" [[gnu::visibility("default")]] margay::runtime::Tool* margay_make_tool() {
  using namespace margay::tools;
  if (const char* folder = std::getenv(kCheckFolderVariable)) return check::makeChecker(folder);
  if (const char* folder = std::getenv(kDebugFolderVariable)) return debug::makeAgent(folder);
  if (const char* folder = std::getenv(kProfileFolderVariable))
    return profile::makeProfiler(folder);
  throw std::runtime_error("this library is for margay check, debug and profile to load");
}
