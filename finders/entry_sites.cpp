#include "finders/entry_sites.h"

namespace margay::finders {

bool mayHoldRuntime(const LoadedObject& object) {
  return std::ranges::all_of(std::array{"mkfifo", "shm_open", "dlopen", "dlsym"},
                             [&](const char* name) { return object.mentions(name); });
}

bool hasRuntimeText(const LoadedObject& object) {
  return hasText(object, "CUDA driver version is insufficient for CUDA runtime version");
}

bool hasText(const LoadedObject& object, std::string_view text) {
  const Bytes message = asBytes(text);
  return std::ranges::any_of(object.segments(), [&](const Elf64_Phdr& segment) {
    return LoadedObject::isLoaded(segment) && (segment.p_flags & PF_W) == 0 &&
           search(object.contents(segment), message) != nullptr;
  });
}

FoundSites findEntrySites(const LoadedObject& object, const ElfFile& file) {
  FoundSites found{findBySymbols(object, file), "its symbols"};
  if (!found.sites.usable()) found = {findByArchive(object), "an installed libcudart_static.a"};
  if (found.sites.usable()) return found;
  found = {findByOwnNames(object), "the names that its functions load"};
  const bool lacksKernels = file.findSection(".text") && !file.findSection(".nvFatBinSegment");
  if (!lacksKernels && !found.sites.has("__cudaRegisterFatBinary"))
    return {.way = found.way, .getVersion = found.sites.addresses[EntrySites::kVersionEntry]};
  return found;
}

}  // namespace margay::finders
