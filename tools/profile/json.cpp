// The report for programs. docs/profiler.md describes it.
#include <fmt/format.h>

#include "emulator/machine/fault.h"
#include "tools/profile/report.h"
#include "tools/watch/escapes.h"

namespace margay::tools::profile {
namespace {

constexpr u32 kVersion = 1;

std::string members(const Counts& counts) {
  std::vector<std::string> all;
  for (const auto& [name, member] : Counts::kFields)
    all.push_back(fmt::format("\"{}\": {}", name, counts.*member));
  return fmt::format("{}", fmt::join(all, ", "));
}

std::string place(const Kernel& kernel, u32 file, u32 line) {
  if (file == ir::kNone) return R"("file": null, "line": null)";
  return fmt::format(R"("file": {}, "line": {})", jsonString(kernel.files[file]), line);
}

/// `describe` gives the members of an element's object.
std::string array(const auto& elements, std::string_view indent, auto describe) {
  std::string json;
  for (const auto& element : elements)
    json += fmt::format("{}\n{}  {{{}}}", json.empty() ? "" : ",", indent, describe(element));
  return '[' + json + ']';
}

std::string describe(const Kernel& kernel) {
  constexpr std::string_view kIndent = "    ";
  const auto shape = [](const Shape& s) {
    return fmt::format(
        R"("block": [{}, {}, {}], "dynamic_shared_bytes": {}, "launches": {}, "blocks": {}, )"
        R"("blocks_per_sm": {}, "occupancy": {})",
        s.block.x, s.block.y, s.block.z, s.dynamicSharedBytes, s.launches, s.blocks, s.blocksPerSm,
        s.occupancy);
  };
  const auto loop = [&](const LoopCounts& l) {
    const Site& last = kernel.sites[l.backEdge];
    return fmt::format(R"("address": {}, {}, "entries": {}, "iterations": {})",
                       kernel.sites[l.site].position, place(kernel, last.file, last.line),
                       l.entries, l.iterations);
  };
  const auto line = [&](const auto& entry) {
    return place(kernel, entry.first.first, entry.first.second) + ", " + members(entry.second);
  };
  const auto instruction = [&](const Site& site) {
    std::vector<std::string> calls;
    for (const auto [file, number] : site.calls)
      calls.push_back('{' + place(kernel, file, number) + '}');
    return fmt::format(R"("function": {}, "address": {}, "text": {}, {}, "inlined_at": [{}], {})",
                       jsonString(kernel.functions[site.function]), site.position,
                       jsonString(site.text), place(kernel, site.file, site.line),
                       fmt::join(calls, ", "), members(site.counts));
  };
  return fmt::format(
      R"("name": {}, "mangled_name": {}, "isa": "{}", "architecture": {},
    "launches": {}, "registers": {}, "shared_bytes": {}, "stack_bytes": {},
    "total": {{{}}},
    "shapes": {},
    "loops": {},
    "lines": {},
    "instructions": {})",
      jsonString(machine::demangle(kernel.name)), jsonString(kernel.name), kernel.isaName(),
      kernel.format.architecture, kernel.launches(), kernel.registers, kernel.sharedBytes,
      kernel.stackBytes, members(kernel.total()), array(kernel.shapes, kIndent, shape),
      array(kernel.loops, kIndent, loop), array(kernel.lines(), kIndent, line),
      array(kernel.sites, kIndent, instruction));
}

}  // namespace

std::string jsonOf(const std::vector<Kernel>& kernels) {
  return fmt::format("{{\"version\": {}, \"kernels\": {}}}\n", kVersion,
                     array(kernels, "", describe));
}

}  // namespace margay::tools::profile
