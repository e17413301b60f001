// The folder through which the margay command talks to its part in the program.
#pragma once

#include <string>

namespace margay::tools {

// The one that is set chooses the tool.
inline constexpr const char* kCheckFolderVariable = "MARGAY_CHECK_FOLDER";
inline constexpr const char* kDebugFolderVariable = "MARGAY_DEBUG_FOLDER";
inline constexpr const char* kProfileFolderVariable = "MARGAY_PROFILE_FOLDER";

/// A temporary folder that only this user can enter.
class TemporaryFolder {
 public:
  /// Throws Failure.
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

class ToolFolder : public TemporaryFolder {
 public:
  /// Sets the environment so that programs started from now on load the tool. Throws Failure.
  explicit ToolFolder(const char* variable);
};

}  // namespace margay::tools
