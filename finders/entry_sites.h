// The three ways to find the entry points of a copy of NVIDIA's runtime in a loaded object.
#pragma once

#include "finders/elf_file.h"
#include "finders/loaded_object.h"
#include "finders/runtime_names.h"

namespace margay::finders {

/// Where each entry point of kRuntimeNames begins, or null.
struct EntrySites {
  static constexpr size_t kVersionEntry = *findEntry("cudaRuntimeGetVersion");

  std::array<const u8*, kRuntimeNames.size()> addresses{};

  /// Ignores a name that is not an entry point's.
  void add(std::string_view name, const u8* address) {
    if (const std::optional<size_t> entry = findEntry(name)) addresses[*entry] = address;
  }
  bool has(std::string_view name) const {
    const std::optional<size_t> entry = findEntry(name);
    return entry && addresses[*entry] != nullptr;
  }
  /// A runtime cannot be redirected without asking for its version.
  bool usable() const { return addresses[kVersionEntry] != nullptr; }
};

struct FoundSites {
  EntrySites sites;
  const char* way;  ///< What they were found through, for a message.
  /// If they are not usable, the runtime's cudaRuntimeGetVersion may still be known.
  const u8* getVersion = nullptr;
};

/// A quick test that nearly every object without a runtime fails, by what a runtime imports.
bool mayHoldRuntime(const LoadedObject& object);
/// Whether it has the runtime's messages. Margay has them too.
bool hasRuntimeText(const LoadedObject& object);
/// Whether some read-only part of it has this text.
bool hasText(const LoadedObject& object, std::string_view text);

/// An object's path may lead to another file by now, or to the loader, if that was run as the
/// program.
bool isFileOf(const LoadedObject& object, const ElfFile& file);

/// Tries the ways below in turn.
FoundSites findEntrySites(const LoadedObject& object, const ElfFile& file);

/// From the symbol tables of the object's file.
EntrySites findBySymbols(const LoadedObject& object, const ElfFile& file);

/// From the symbols of an installed libcudart_static.a whose code the object contains.
EntrySites findByArchive(const LoadedObject& object);

/// From the names that entry points pass to profilers. The calls that register kernels pass none,
/// and are found only in the versions whose layout is known.
EntrySites findByOwnNames(const LoadedObject& object);

}  // namespace margay::finders
