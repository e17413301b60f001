// Finds the static runtimes of the CUDA toolkits that are installed.
#pragma once

#include <glob.h>

#include <span>
#include <string_view>

namespace margay::finders {

/// The paths of libcudart_static.a, likeliest first. Several may lead to one file.
class RuntimeArchives {
 public:
  RuntimeArchives();
  ~RuntimeArchives() { globfree(&found_); }
  RuntimeArchives(const RuntimeArchives&) = delete;
  RuntimeArchives& operator=(const RuntimeArchives&) = delete;

  std::span<char* const> paths() const { return {found_.gl_pathv, found_.gl_pathc}; }

 private:
  /// `folder` is taken literally, and `pattern`, which follows it, as a wildcard pattern.
  void addToolkits(std::string_view folder, const char* pattern = "");

  glob_t found_{};
};

}  // namespace margay::finders
