#include <dlfcn.h>
#include <fmt/format.h>

#include "cuda_shim/supported_calls.h"
#include "finders/entry_sites.h"
#include "tools/doctor/examinations.h"
#include "tools/doctor/mapped_elf.h"

namespace margay::tools::doctor {
namespace {

using finders::Bytes;
using finders::EntrySites;
using finders::LoadedObject;
using Names = std::set<std::string_view>;

/// The machine's examination has loaded Margay's library, which has the driver's name.
bool isExported(std::string_view name) {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return library != nullptr && dlsym(library, std::string(name).c_str()) != nullptr;
}

/// Those that code outside the runtime calls, jumps to or takes the address of. Each of these ends
/// with a 32-bit displacement.
Names referencedEntries(const LoadedObject& object, const EntrySites& sites) {
  std::map<const u8*, std::string_view> entries;
  for (size_t entry = 0; entry < sites.addresses.size(); ++entry) {
    if (sites.addresses[entry] != nullptr)
      entries[sites.addresses[entry]] = finders::kRuntimeNames[entry];
  }
  const u8 *first = entries.begin()->first, *last = entries.rbegin()->first;
  Names names;
  for (const Elf64_Phdr& segment : object.segments()) {
    if (!LoadedObject::isLoaded(segment, PF_X)) continue;
    const Bytes code = object.contents(segment).first(std::min(segment.p_filesz, segment.p_memsz));
    for (size_t at = 2; at + sizeof(s32) <= code.size(); ++at) {
      constexpr u8 kCall = 0xe8, kJump = 0xe9, kLea = 0x8d;
      const bool refers = code[at - 1] == kCall || code[at - 1] == kJump ||
                          (code[at - 2] == kLea && (code[at - 1] & 0xc7) == 0x05);
      if (!refers || (&code[at] >= first && &code[at] <= last)) continue;
      const auto found =
          entries.find(&code[at] + sizeof(s32) + finders::element<s32>(code.subspan(at), 0));
      if (found != entries.end()) names.insert(found->second);
    }
  }
  return names;
}

/// Returns the entry points that the object uses.
Names examineStaticRuntime(const MappedElf& elf, Findings& findings) {
  const LoadedObject object = elf.object();
  const auto [sites, way, getVersion] = finders::findEntrySites(object, elf.file());
  if (!sites.usable()) {
    findings.problem(
        "it is stripped, and no installed toolkit has the libcudart_static.a that it was built "
        "with",
        "Name that toolkit's folder in MARGAY_TOOLKITS, or build without stripping or with -cudart "
        "shared.");
    return {};
  }
  if (!sites.has("cudaLaunchKernelExC")) {
    findings.problem("its runtime is older than CUDA 11.8", "Rebuild it with CUDA 11.8, 12 or 13.");
    return {};
  }
  findings.fact("reached:",
                fmt::format("its static CUDA runtime is patched in memory, found through {}", way));
  return referencedEntries(object, sites);
}

/// Returns the entry points that the object uses.
Names examineImports(const MappedElf& elf, Findings& findings) {
  Names names;
  std::set<std::string> apis;
  for (const std::string_view name : elf.imports()) {
    if (name.starts_with("nvml")) {
      apis.insert("NVML");
      if (!isExported(name) || shim::isNvmlStub(name))
        findings.problem(fmt::format("it needs {}, which is not supported", name));
    } else if (finders::findEntry(name)) {
      apis.insert("the shared CUDA runtime");
      names.insert(name);
    } else if (name.starts_with("cu") && shim::isDriverCall(name)) {
      apis.insert("the driver API");
      names.insert(name);
    }
  }
  for (const std::string& api : apis)
    findings.fact("reached:", fmt::format("it imports {}, which libmargay.so exports", api));
  return names;
}

}  // namespace

void examineCalls(const MappedElf& elf, Findings& findings) {
  Names used = examineImports(elf, findings);
  if (finders::mayHoldRuntime(elf.object()) && finders::hasRuntimeText(elf.object()))
    used.merge(examineStaticRuntime(elf, findings));
  for (const std::string_view name : used) {
    if (!shim::isImplemented(name))
      findings.problem(fmt::format("it can call {}, which is not supported", name));
  }
}

}  // namespace margay::tools::doctor
