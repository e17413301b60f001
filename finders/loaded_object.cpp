#include "finders/loaded_object.h"

#include <cerrno>

namespace margay::finders {
namespace {

/// Calls visit(info) for each object until it returns true. The loader's lock is held meanwhile.
template <class Visit>
void forEachObject(Visit visit) {
  dl_iterate_phdr([](dl_phdr_info* info, size_t,
                     void* data) { return int{(*static_cast<Visit*>(data))(*info)}; },
                  &visit);
}

}  // namespace

template <class Predicate>
std::optional<LoadedObject> LoadedObject::find(Predicate matches) {
  std::optional<LoadedObject> found;
  forEachObject([&](const dl_phdr_info& info) {
    if (const LoadedObject object(info); matches(object)) found = object;
    return found.has_value();
  });
  return found;
}

LoadedObject::Census LoadedObject::census() {
  Census census;
  forEachObject([&](const dl_phdr_info& info) {
    census = {census.present + 1, info.dlpi_adds};
    return false;
  });
  return census;
}

std::optional<LoadedObject> LoadedObject::at(size_t index) {
  return find([&](const LoadedObject&) { return index-- == 0; });
}

std::optional<LoadedObject> LoadedObject::containing(const void* address) {
  return find([&](const LoadedObject& object) { return !object.segmentAround(address).empty(); });
}

const char* LoadedObject::nameAt(const void* code) {
  const std::optional<LoadedObject> object = containing(code);
  return object ? object->name() : "generated code";
}

const char* LoadedObject::name() const { return *name_ != '\0' ? name_ : program_invocation_name; }

const char* LoadedObject::path() const { return *name_ != '\0' ? name_ : "/proc/self/exe"; }

Bytes LoadedObject::segmentAround(const void* address, u32 flags) const {
  for (const Elf64_Phdr& segment : segments_) {
    if (isLoaded(segment, flags) && holds(contents(segment), address)) return contents(segment);
  }
  return {};
}

Bytes LoadedObject::dynamicStrings() const {
  u64 start = 0;
  u64 size = 0;
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type != PT_DYNAMIC) continue;
    for (const auto* tag = reinterpret_cast<const Elf64_Dyn*>(address(segment.p_vaddr));
         tag->d_tag != DT_NULL; ++tag) {
      if (tag->d_tag == DT_STRTAB) start = tag->d_un.d_ptr;
      if (tag->d_tag == DT_STRSZ) size = tag->d_un.d_val;
    }
  }
  // The loader has relocated the address, unless the dynamic section is read-only.
  for (const u8* strings : {reinterpret_cast<const u8*>(start), address(start)}) {
    const Bytes segment = segmentAround(strings);
    if (!segment.empty()) return slice(segment, static_cast<u64>(strings - segment.data()), size);
  }
  return {};
}

bool LoadedObject::mentions(const char* symbol) const {
  const Bytes strings = dynamicStrings();
  return !strings.empty() &&
         memmem(strings.data(), strings.size(), symbol, std::strlen(symbol) + 1) != nullptr;
}

}  // namespace margay::finders
