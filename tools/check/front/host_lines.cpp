#include "tools/check/front/host_lines.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/core.h>

#include <cstdlib>

#include "emulator/base/symbol_name.h"
#include "tools/check/front/outcome.h"
#include "tools/text/printable.h"

namespace margay::tools::check {
namespace {

std::string textOf(const char* text) { return text != nullptr ? text : ""; }

/// The standard search for a separate file could go to the network.
int findNoOtherFile(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*,
                    GElf_Word, char**) {
  return -1;
}

u64 numberOf(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

std::string nameOf(Dwarf_Die& function) {
  Dwarf_Attribute attribute;
  const char* mangled =
      dwarf_formstring(dwarf_attr_integrate(&function, DW_AT_linkage_name, &attribute));
  return textOf(mangled != nullptr ? mangled : dwarf_diename(&function));
}

/// The inlined copies of functions that hold an address, innermost first.
std::vector<Dwarf_Die> inlinedAt(Dwarf_Die* unit, Dwarf_Addr address) {
  using Scopes = std::unique_ptr<Dwarf_Die, void (*)(void*)>;
  Dwarf_Die *lexical = nullptr, *around = nullptr;
  if (dwarf_getscopes(unit, address, &lexical) <= 0) return {};
  const Scopes first(lexical, std::free);
  const int count = dwarf_getscopes_die(lexical, &around);
  const Scopes second(around, std::free);
  std::vector<Dwarf_Die> copies;
  for (Dwarf_Die& scope : std::span(around, static_cast<size_t>(std::max(count, 0)))) {
    if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) copies.push_back(scope);
  }
  return copies;
}

/// The runtime's header wraps calls such as cudaMalloc in templates.
bool isWrapper(const std::string& mangled) {
  const std::string name = demangle(mangled);
  return name.starts_with("cudaError cuda") || name.starts_with("cudaMalloc");
}

}  // namespace

Dwfl_Module* HostLines::moduleOf(const std::string& path) {
  static constexpr Dwfl_Callbacks kCallbacks{.find_debuginfo = findNoOtherFile};
  const auto [entry, added] = objects_.try_emplace(path);
  auto& [reader, module] = entry->second;
  if (added && path.starts_with('/')) {
    reader = {dwfl_begin(&kCallbacks), dwfl_end};
    if (!reader) return nullptr;
    module = dwfl_report_elf(reader.get(), "", path.c_str(), -1, 0, true);
    dwfl_report_end(reader.get(), nullptr, nullptr);
  }
  return module;
}

std::vector<HostLines::Frame> HostLines::framesAt(const HostFrame& call) {
  Dwfl_Module* module = moduleOf(call.object);
  const Dwarf_Addr address = call.offset - 1;
  std::vector<Frame> frames(1);
  if (module == nullptr) return frames;
  int line = 0;
  const char* file =
      dwfl_lineinfo(dwfl_module_getsrc(module, address), nullptr, &line, nullptr, nullptr, nullptr);
  frames[0].place = {textOf(file), static_cast<u32>(line)};
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = dwfl_module_addrdie(module, address, &bias);
  Dwarf_Files* files = nullptr;
  if (unit != nullptr && dwarf_getsrcfiles(unit, &files, nullptr) == 0) {
    for (Dwarf_Die& copy : inlinedAt(unit, address - bias)) {
      frames.back().function = nameOf(copy);
      file = dwarf_filesrc(files, numberOf(copy, DW_AT_call_file), nullptr, nullptr);
      frames.push_back({"", {textOf(file), static_cast<u32>(numberOf(copy, DW_AT_call_line))}});
    }
  }
  frames.back().function = textOf(dwfl_module_addrname(module, address));
  return frames;
}

void HostLines::resolve(Event& event) {
  for (const HostFrame& call : event.calls) {
    for (const Frame& frame : framesAt(call)) {
      const bool chosen = !event.position.empty();
      if (!chosen && (isWrapper(frame.function) || isLibraryFile(frame.place.file))) continue;
      if (!chosen) {
        event.function = frame.function;
        event.position = fmt::format("{}+{:#x}", baseName(call.object), call.offset);
      }
      if (frame.place.line == 0) return;
      event.lines.push_back(frame.place);
    }
  }
}

}  // namespace margay::tools::check
