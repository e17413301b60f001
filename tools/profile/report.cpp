#include "tools/profile/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "emulator/binary/input_file.h"
#include "emulator/machine/fault.h"
#include "runtime/base/status.h"
#include "tools/process/wire.h"
#include "tools/profile/profiler.h"
#include "tools/text/printable.h"

namespace margay::tools::profile {
namespace {

bool sameCode(const KernelReport& a, const KernelReport& b) {
  return a.name == b.name && a.files == b.files && a.loops.size() == b.loops.size() &&
         std::ranges::equal(a.sites, b.sites, {}, &InstructionRecord::text,
                            &InstructionRecord::text);
}

void merge(KernelReport& into, const KernelReport& from) {
  for (size_t site = 0; site < from.sites.size(); ++site)
    into.sites[site].counts.add(from.sites[site].counts);
  for (size_t loop = 0; loop < from.loops.size(); ++loop) {
    into.loops[loop].entries += from.loops[loop].entries;
    into.loops[loop].iterations += from.loops[loop].iterations;
  }
  for (const Shape& shape : from.shapes) into.addShape(shape);
}

/// Inlining and the linker make several loops of one.
void joinLoops(KernelReport& kernel) {
  std::map<std::pair<u32, u32>, LoopCounts> joined;
  for (const LoopCounts& loop : std::exchange(kernel.loops, {})) {
    LoopCounts& sum = joined[{loop.site, loop.backEdge}];
    sum = {loop.site, loop.backEdge, sum.entries + loop.entries, sum.iterations + loop.iterations};
  }
  for (const auto& [place, loop] : joined) kernel.loops.push_back(loop);
}

}  // namespace

u64 KernelReport::launches() const {
  u64 sum = 0;
  for (const Shape& shape : shapes) sum += shape.launches;
  return sum;
}

Counts KernelReport::total() const {
  Counts sum;
  for (const InstructionRecord& site : sites) sum.add(site.counts);
  return sum;
}

std::map<LineKey, Counts> KernelReport::lines() const {
  std::map<LineKey, Counts> sums;
  for (const InstructionRecord& site : sites) {
    if (site.file != ir::kNone) sums[{site.file, site.line}].add(site.counts);
  }
  return sums;
}

std::map<LineKey, Counts> KernelReport::inclusiveLines() const {
  std::map<LineKey, Counts> sums = lines();
  for (const InstructionRecord& site : sites) {
    if (const auto [file, line] = site.home(); file != ir::kNone)
      sums[{file, line}].add(site.counts);
  }
  return sums;
}

std::string KernelReport::placeOf(u32 site) const {
  const InstructionRecord& place = sites[site];
  if (place.file == ir::kNone) return addressText(format.isa, place.position);
  return placeOf(SourceLine{place.file, place.line});
}

std::string KernelReport::placeOf(SourceLine line) const {
  return fmt::format("{}:{}", printable(baseName(files[line.file])), line.line);
}

std::vector<std::string> KernelReport::facts() const {
  std::vector<std::string> all{fmt::format(
      "{} for sm_{}: {} registers{}, {} bytes of shared memory, {} of stack", isaName(format.isa),
      format.architecture, registers, estimated ? " (estimated)" : "", sharedBytes, stackBytes)};
  for (const Shape& shape : shapes) {
    all.push_back(fmt::format("{} launch{}, {} blocks of {}: occupancy {:.0f}%, {} blocks an SM",
                              shape.launches, shape.launches == 1 ? "" : "es", shape.blocks,
                              machine::toString(shape.block), 100 * shape.occupancy,
                              shape.blocksPerSm));
  }
  for (const LoopCounts& loop : loops) {
    if (loop.entries == 0) continue;
    all.push_back(fmt::format("loop at {}: {} trips on average, over {} entries by threads",
                              placeOf(loop.backEdge), ratio(loop.iterations, loop.entries),
                              loop.entries));
  }
  return all;
}

std::vector<KernelReport> readRecords(const std::string& folder) {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == kRecordSuffix) paths.insert(entry.path());
  }
  std::vector<KernelReport> kernels;
  for (const std::string& path : paths) {
    auto kernel = wire::decode<KernelReport>(readInputFile(path, dump::kMaxFileBytes));
    const auto same = std::ranges::find_if(
        kernels, [&](const KernelReport& other) { return sameCode(kernel, other); });
    if (same != kernels.end()) {
      merge(*same, kernel);
    } else {
      kernels.push_back(std::move(kernel));
    }
  }
  std::ranges::for_each(kernels, joinLoops);
  return kernels;
}

std::vector<dump::Code> listBinary(const std::string& path, Isa isa) try {
  if (!std::filesystem::is_regular_file(path)) return {};
  const std::string bytes = readInputFile(path, dump::kMaxFileBytes);
  const dump::Filter filter{isa == Isa::Ptx ? runtime::IsaChoice::Ptx : runtime::IsaChoice::Sass,
                            runtime::Options::fromEnvironment().architecture};
  std::vector<dump::Code> all;
  for (const dump::Image& image : findChosenImages(bytes, filter))
    std::ranges::move(listImage(image, [](std::string_view) { return true; }),
                      std::back_inserter(all));
  return all;
} catch (const std::runtime_error& error) {
  runtime::report(fmt::format("{}: {}; the report has only the code that ran", path, error.what()));
  return {};
}

std::string ratio(u64 part, u64 whole) {
  return whole == 0 ? "-"
                    : fmt::format("{:.1f}", static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace margay::tools::profile
