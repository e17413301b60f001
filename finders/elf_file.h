// The sections and symbols of an x86-64 ELF file. What is damaged reads as absent.
#pragma once

#include <elf.h>

#include <optional>

#include "finders/bytes.h"

namespace margay::finders {

class ElfFile {
 public:
  explicit ElfFile(Bytes bytes);

  Bytes programHeaders() const;
  Elf64_Shdr section(size_t index) const { return element<Elf64_Shdr>(sectionHeaders_, index); }
  std::optional<size_t> findSection(std::string_view name) const;
  Bytes contents(size_t index) const;

  /// Calls visit(name, symbol) for each function that the named symbol table defines.
  template <class Visit>
  void forEachFunction(std::string_view table, Visit visit) const {
    const std::optional<size_t> index = findSection(table);
    if (!index) return;
    const Bytes symbols = contents(*index);
    const Bytes names = contents(section(*index).sh_link);
    for (size_t i = 0; i < symbols.size() / sizeof(Elf64_Sym); ++i) {
      const auto symbol = element<Elf64_Sym>(symbols, i);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      visit(stringAt(names, symbol.st_name), symbol);
    }
  }

 private:
  Bytes bytes_;
  Elf64_Ehdr header_{};
  Bytes sectionHeaders_;
};

}  // namespace margay::finders
