#include "finders/toolkits.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>

namespace margay::finders {
namespace {

using Path = std::array<char, PATH_MAX>;

/// Where NVIDIA's installer, its wheels, conda and Debian put the libraries below a toolkit's root.
constexpr const char* kArchivePattern =
    "/{lib64,lib,targets/x86_64-linux/lib,lib/x86_64-linux-gnu}/libcudart_static.a";

/// Calls visit(folder) for each folder of a variable that lists them with colons between.
template <class Visit>
void forEachFolder(const char* variable, Visit visit) {
  const char* value = std::getenv(variable);
  for (std::string_view rest = value != nullptr ? value : ""; !rest.empty();) {
    const size_t length = std::min(rest.find(':'), rest.size());
    if (length > 0 && length < PATH_MAX / 2) visit(std::string_view(rest.data(), length));
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
}

Path join(std::string_view first, const char* second, const char* third = "") {
  Path path;
  std::snprintf(path.data(), path.size(), "%.*s%s%s", static_cast<int>(first.size()), first.data(),
                second, third);
  return path;
}

Path escapeWildcards(std::string_view text) {
  Path escaped{};
  size_t size = 0;
  for (const char character : text) {
    if (size + 2 >= escaped.size()) break;
    if (std::string_view("*?[]{},\\").find(character) != std::string_view::npos) {
      escaped[size++] = '\\';
    }
    escaped[size++] = character;
  }
  return escaped;
}

}  // namespace

RuntimeArchives::RuntimeArchives() {
  for (const char* variable : {"MARGAY_TOOLKITS", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    forEachFolder(variable, [&](std::string_view root) { addToolkits(root); });
    // A list of Margay's own is the whole list.
    if (std::getenv("MARGAY_TOOLKITS") != nullptr) return;
  }
  forEachFolder("PATH", [&](std::string_view folder) {
    Path compiler;
    if (realpath(join(folder, "/nvcc").data(), compiler.data()) == nullptr) return;
    const std::string_view path = compiler.data();
    addToolkits({path.data(), path.rfind('/')}, "/..");
  });
  for (const char* pattern : {"/usr/local/cuda*", "/opt/cuda*", "/usr"}) addToolkits("", pattern);
}

void RuntimeArchives::addToolkits(std::string_view folder, const char* pattern) {
  glob(join(escapeWildcards(folder).data(), pattern, kArchivePattern).data(),
       GLOB_BRACE | GLOB_APPEND, nullptr, &found_);
}

}  // namespace margay::finders
