#include "emulator/sass/read_debug_info.h"

#include <elf.h>

#include "emulator/debug_info/dwarf.h"

namespace margay::debug_info {
namespace {

Section relocated(const cubin::Cubin& cubin, u32 index) {
  Section section{cubin.section(index).data};
  for (const elf::Relocation& relocation : cubin.relocations[index]) {
    const elf::Symbol& symbol = cubin.symbols[relocation.symbol];
    const bool isCode = cubin.texts.contains(symbol.section);
    const bool isVariable = !isCode && symbol.type != STT_SECTION && !symbol.name.starts_with('.');
    const u64 addend = relocation.addend
                           ? static_cast<u64>(*relocation.addend)
                           : cubin.section(index).cursor().skip(relocation.offset).read<u32>();
    section.references[relocation.offset] =
        isVariable ? Reference{addend, symbol.name}
                   : Reference{addressIn(isCode ? symbol.section : 0, symbol.value + addend)};
  }
  return section;
}

void addInlinedCalls(const cubin::LineTable& lines, const Section& strings, Info& info) {
  for (const cubin::LineTable::Call& call : lines.calls()) {
    info.scopes.push_back(
        {Scope::Kind::Inlined, call.site.call, std::string(stringAt(strings, call.name)),
         call.site.file != ir::kNone ? lines.files()[call.site.file] : "", call.site.number});
  }
  if (lines.calls().empty()) return;
  for (const auto& [place, line] : lines.rows())
    info.innermost[addressIn(place.section, place.offset)] = line.call;
}

/// For each function: its name, and a counted list of bindings.
void addBindings(const cubin::Cubin& cubin, Cursor cursor, Info& info) {
  std::map<std::string_view, cubin::Location> entries;
  for (const auto& [entry, function] : cubin.functions) entries.emplace(function.name, entry);
  while (!cursor.atEnd()) {
    const auto function = entries.find(cursor.readString());
    for (auto count = cursor.read<u32>(); count > 0; --count) {
      const auto word = cursor.read<u32>();
      const std::string_view name = cursor.readString();
      const auto [place, begin, end] = cursor.read<std::array<u32, 3>>();
      if (function == entries.end()) continue;
      const u32 section = function->second.section;
      info.bindings.emplace(name,
                            Binding{addressIn(section, begin), addressIn(section, end), word,
                                    static_cast<Binding::File>(place >> 24), place & 0xffffff});
    }
  }
}

}  // namespace

void readCubin(const cubin::Cubin& cubin, const cubin::LineTable& lines, Info& info) {
  Sections sections;
  for (u32 index = 0; index < cubin.file.sections.size(); ++index) {
    if (Section* section = sections.find(cubin.section(index).name))
      *section = relocated(cubin, index);
  }
  addInlinedCalls(lines, sections.strings, info);
  const auto nameOf = [&](u64 table, u64 number) {
    const u32 file = lines.fileOf(table, number);
    return file != ir::kNone ? lines.files()[file] : "";
  };
  addDwarf(sections, nameOf, info);
  if (const elf::Section* bindings = cubin.file.find(".nv_debug_info_reg_sass"))
    addBindings(cubin, bindings->cursor(), info);
}

}  // namespace margay::debug_info
