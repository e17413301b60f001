#include "tools/check/front/outcome.h"

#include <algorithm>

#include "emulator/base/symbol_name.h"
#include "tools/text/printable.h"

namespace margay::tools::check {

size_t Outcome::faults() const {
  return static_cast<size_t>(std::ranges::count_if(findings, &Reported::isFault));
}

size_t Outcome::suppressed() const {
  return static_cast<size_t>(std::ranges::count_if(findings, &Reported::suppressed));
}

bool Outcome::complete() const {
  return status && std::ranges::count(findings, Kind::Incomplete, &Reported::kind) == 0;
}

bool isLibraryFile(std::string_view path) {
  constexpr std::string_view kFolders[] = {
      "-linux/include/", "/include/cccl/",      "/include/cuda/",
      "/include/cub/",   "/include/thrust/",    "/include/crt/",
      "/include/c++/",   "/cooperative_groups", "/usr/include/"};
  constexpr std::string_view kHeaders[] = {"cuda_", "device_", "sm_", "surface_", "texture_"};
  const std::string_view name = baseName(path);
  const bool inInclude = path.substr(0, path.size() - name.size()).ends_with("/include/");
  return std::ranges::any_of(kFolders,
                             [&](auto folder) { return path.find(folder) != path.npos; }) ||
         (inInclude &&
          std::ranges::any_of(kHeaders, [&](auto start) { return name.starts_with(start); }));
}

const SourceLine* ownLine(const Event& event) {
  const auto own = std::ranges::find_if_not(event.lines, isLibraryFile, &SourceLine::file);
  return own != event.lines.end() ? &*own : event.lines.empty() ? nullptr : &event.lines.back();
}

std::string functionOf(const Event& event) { return demangle(event.function); }

}  // namespace margay::tools::check
