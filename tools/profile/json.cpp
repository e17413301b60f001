// The report for programs. docs/profiler.md describes it.
#include "tools/text/json.h"
#include "emulator/base/symbol_name.h"
#include "tools/profile/report.h"
#include "tools/text/printable.h"

namespace margay::tools::profile {
namespace {

constexpr u32 kVersion = 1;

/// One object with the members of several.
Json joined(std::initializer_list<Json> parts) {
  Json all = Json::object();
  for (const Json& part : parts) all.update(part);
  return all;
}

Json members(const Counts& counts) {
  Json json;
  for (const auto& [name, member] : Counts::kFields) json[std::string(name)] = counts.*member;
  return json;
}

Json place(const KernelReport& kernel, u32 file, u32 line) {
  if (file == ir::kNone) return {{"file", nullptr}, {"line", nullptr}};
  return {{"file", kernel.files[file]}, {"line", line}};
}

Json describeShape(const Shape& shape) {
  return {{"block", {shape.block.x, shape.block.y, shape.block.z}},
          {"dynamic_shared_bytes", shape.dynamicSharedBytes},
          {"launches", shape.launches},
          {"blocks", shape.blocks},
          {"blocks_per_sm", shape.blocksPerSm},
          {"occupancy", shape.occupancy}};
}

Json describeKernel(const KernelReport& kernel) {
  const auto loop = [&](const LoopCounts& counts) {
    const InstructionRecord& last = kernel.sites[counts.backEdge];
    return joined({{{"address", kernel.sites[counts.site].position}},
                   place(kernel, last.file, last.line),
                   {{"entries", counts.entries}, {"iterations", counts.iterations}}});
  };
  const auto line = [&](const auto& entry) {
    return joined({place(kernel, entry.first.first, entry.first.second), members(entry.second)});
  };
  const auto call = [&](const SourceLine& at) { return place(kernel, at.file, at.line); };
  const auto instruction = [&](const InstructionRecord& site) {
    return joined({{{"function", kernel.functions[site.function]},
                    {"address", site.position},
                    {"text", site.text}},
                   place(kernel, site.file, site.line),
                   {{"inlined_at", arrayOf(site.calls, call)}},
                   members(site.counts)});
  };
  return {{"name", demangle(kernel.name)},
          {"mangled_name", kernel.name},
          {"isa", isaName(kernel.format.isa)},
          {"architecture", kernel.format.architecture},
          {"launches", kernel.launches()},
          {"registers", kernel.registers},
          {"shared_bytes", kernel.sharedBytes},
          {"stack_bytes", kernel.stackBytes},
          {"total", members(kernel.total())},
          {"shapes", arrayOf(kernel.shapes, describeShape)},
          {"loops", arrayOf(kernel.loops, loop)},
          {"lines", arrayOf(kernel.lines(), line)},
          {"instructions", arrayOf(kernel.sites, instruction)}};
}

}  // namespace

std::string jsonOf(const std::vector<KernelReport>& kernels) {
  return fileText({{"version", kVersion}, {"kernels", arrayOf(kernels, describeKernel)}});
}

}  // namespace margay::tools::profile
