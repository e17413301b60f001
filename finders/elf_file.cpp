#include "finders/elf_file.h"

namespace margay::finders {

ElfFile::ElfFile(Bytes bytes) : bytes_(bytes) {
  const auto header = element<Elf64_Ehdr>(bytes, 0);
  if (!asText(bytes).starts_with(ELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_machine != EM_X86_64) {
    return;
  }
  header_ = header;
  sectionHeaders_ = slice(bytes, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
}

Bytes ElfFile::programHeaders() const {
  return slice(bytes_, header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr));
}

std::optional<size_t> ElfFile::findSection(std::string_view name) const {
  const Bytes names = contents(header_.e_shstrndx);
  for (size_t index = 0; index < header_.e_shnum; ++index) {
    if (stringAt(names, section(index).sh_name) == name) return index;
  }
  return std::nullopt;
}

Bytes ElfFile::contents(size_t index) const {
  const Elf64_Shdr header = section(index);
  return header.sh_type == SHT_NOBITS ? Bytes{} : slice(bytes_, header.sh_offset, header.sh_size);
}

}  // namespace margay::finders
