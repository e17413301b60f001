#include "tools/process/tool_folder.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "runtime/plugin/plugin.h"
#include "tools/process/failure.h"
#include "tools/process/launcher.h"

namespace margay::tools {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  // A socket's whole path has to fit in about a hundred bytes.
  constexpr size_t kLongestParent = 70;
  const char* parent = std::getenv("TMPDIR");
  const bool usable = parent != nullptr && *parent == '/' && std::strlen(parent) <= kLongestParent;
  path_ = std::string(usable ? parent : "/tmp") + "/margay-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr)
    throw Failure(Failure::Status::Internal, "cannot make " + path_ + ": " + std::strerror(errno));
}

ToolFolder::ToolFolder(const char* variable) {
  const std::string library = findToolLibrary();
  unsetenv(kCheckFolderVariable);
  unsetenv(kDebugFolderVariable);
  unsetenv(kProfileFolderVariable);
  setenv(variable, path().c_str(), 1);
  setenv(runtime::kPluginVariable, library.c_str(), 1);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace margay::tools
