#include "cuda_shim/exports/shared_runtime_version.h"

#include <dlfcn.h>

#include <string>
#include <vector>

#include "finders/entry_sites.h"
#include "finders/toolkits.h"

namespace margay::shim {
namespace {

using finders::LoadedObject;

/// Zero unless that file is NVIDIA's runtime. Once it is loaded, its calls lead to Margay's for its
/// version, so it is never closed.
int versionOf(const std::string& path, int flags) {
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL | flags);
  if (library == nullptr) return 0;
  void* function = dlsym(library, "cudaRuntimeGetVersion");
  const std::optional<LoadedObject> object = LoadedObject::containing(function);
  int version = 0;
  if (object && hasRuntimeText(*object)) reinterpret_cast<int (*)(int*)>(function)(&version);
  return version;
}

/// Adds the folders in which the loader looks for what an object needs, but for its cache.
void addSearchPath(const LoadedObject& object, bool isProgram, std::vector<std::string>& folders) {
  void* handle = dlopen(isProgram ? nullptr : object.path(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return;
  Dl_serinfo size{};
  if (dlinfo(handle, RTLD_DI_SERINFOSIZE, &size) == 0) {
    std::vector<Dl_serinfo> info(size.dls_size / sizeof size + 1, size);
    if (dlinfo(handle, RTLD_DI_SERINFO, info.data()) == 0) {
      for (const Dl_serpath& path : std::span(&info[0].dls_serpath[0], size.dls_cnt))
        folders.emplace_back(path.dls_name);
    }
  }
  dlclose(handle);
}

}  // namespace

int findSharedRuntimeVersion(int major, int otherwise) {
  const std::string name = "libcudart.so." + std::to_string(major);
  if (const int loaded = versionOf(name, RTLD_NOLOAD)) return loaded;
  // A stand-in has taken its place.
  std::vector<std::string> folders;
  for (size_t index = 0; const std::optional<LoadedObject> object = LoadedObject::at(index);
       ++index) {
    if (object->mentions(name.c_str()) && !object->mentions("margay_runtime_functions"))
      addSearchPath(*object, index == 0, folders);
  }
  const finders::RuntimeArchives toolkits;
  for (const std::string_view archive : toolkits.paths())
    folders.emplace_back(archive.substr(0, archive.rfind('/')));
  for (const std::string& folder : folders) {
    if (const int found = versionOf(folder + '/' + name, 0)) return found;
  }
  return otherwise;
}

}  // namespace margay::shim
