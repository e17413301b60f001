#include "finders/entry_sites.h"

namespace margay::finders {

EntrySites findBySymbols(const LoadedObject& object, const ElfFile& file) {
  EntrySites sites;
  // The path may lead to another file by now, or to the loader, if that was run as the program.
  const std::span<const std::byte> loaded = std::as_bytes(object.segments());
  if (!std::ranges::equal(std::as_bytes(file.programHeaders()), loaded)) return sites;

  for (const std::string_view table : {".dynsym", ".symtab"}) {
    file.forEachFunction(table, [&](std::string_view name, const Elf64_Sym& symbol) {
      sites.add(name, object.address(symbol.st_value));
    });
    if (sites.usable()) break;
  }
  return sites;
}

}  // namespace margay::finders
