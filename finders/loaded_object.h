// The program and its shared libraries, as they lie in memory.
#pragma once

#include <link.h>

#include <optional>

#include "finders/bytes.h"

namespace margay::finders {

class LoadedObject {
 public:
  struct Census {
    size_t present = 0;
    u64 everLoaded = 0;  ///< Never falls.
  };

  explicit LoadedObject(const dl_phdr_info& info)
      : bias_(info.dlpi_addr), name_(info.dlpi_name), segments_(info.dlpi_phdr, info.dlpi_phnum) {}

  static Census census();
  /// Objects are numbered in the order of loading, from 0 for the program.
  static std::optional<LoadedObject> at(size_t index);
  static std::optional<LoadedObject> containing(const void* address);
  /// What messages call the owner of some code, even if no object holds it.
  static const char* nameAt(const void* code);

  /// What messages call it.
  const char* name() const;
  const char* path() const;
  const u8* address(u64 linkAddress) const {
    return reinterpret_cast<const u8*>(bias_ + linkAddress);
  }
  std::span<const Elf64_Phdr> segments() const { return segments_; }
  Bytes contents(const Elf64_Phdr& segment) const {
    return {address(segment.p_vaddr), segment.p_memsz};
  }
  /// The readable loaded segment around an address, if it has all the PF_ flags; or else empty.
  Bytes segmentAround(const void* address, u32 flags = 0) const;
  /// Whether it imports or exports a name that ends like this.
  bool mentions(const char* symbol) const;

  static bool isLoaded(const Elf64_Phdr& segment, u32 flags = 0) {
    return segment.p_type == PT_LOAD && (segment.p_flags & (flags | PF_R)) == (flags | PF_R);
  }

 private:
  template <class Predicate>
  static std::optional<LoadedObject> find(Predicate matches);
  Bytes dynamicStrings() const;

  uintptr_t bias_;
  const char* name_;  ///< Empty for the program.
  std::span<const Elf64_Phdr> segments_;
};

}  // namespace margay::finders
