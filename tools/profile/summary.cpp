// The report for the terminal.
#include <fmt/core.h>

#include <algorithm>

#include "emulator/base/text.h"
#include "tools/profile/report.h"
#include "tools/source/source_files.h"
#include "tools/text/printable.h"

namespace margay::tools::profile {
namespace {

constexpr size_t kMostRows = 10;
constexpr size_t kWidestText = 60;

struct Row {
  std::string place, text;
  Counts counts;
};

/// Source lines, and the instructions that have none. A line of another file has a row for each
/// line that it was inlined into, with the text of that.
std::vector<Row> rowsOf(const KernelReport& kernel, SourceFiles& sources) {
  std::vector<Row> rows;
  std::map<std::array<u32, 4>, size_t> rowOf;
  for (u32 index = 0; index < kernel.sites.size(); ++index) {
    const InstructionRecord& site = kernel.sites[index];
    if (site.file == ir::kNone) {
      rows.push_back({kernel.placeOf(index), printable(site.text), site.counts});
      continue;
    }
    const SourceLine home = site.home();
    const auto [row, fresh] =
        rowOf.try_emplace({site.file, site.line, home.file, home.line}, rows.size());
    if (fresh) {
      const bool foreign = home.file != ir::kNone;
      const auto [file, line] = foreign ? home : SourceLine{site.file, site.line};
      rows.push_back({foreign ? fmt::format("{} ({})", kernel.placeOf(home), kernel.placeOf(index))
                              : kernel.placeOf(index),
                      std::string(trim(sources.line(kernel.files[file], line)))});
    }
    rows[row->second].counts.add(site.counts);
  }
  std::erase_if(rows, [](const Row& row) { return row.counts.executions == 0; });
  std::ranges::stable_sort(rows, std::greater<>{}, [](const Row& row) {
    return std::pair(row.counts.waste(), row.counts.executions);
  });
  rows.resize(std::min(rows.size(), kMostRows));
  return rows;
}

std::string describe(const KernelReport& kernel, SourceFiles& sources) {
  std::string text = fmt::format("\n{}\n", displayName(kernel.name));
  for (const std::string& fact : kernel.facts()) text += fmt::format("  {}\n", fact);
  std::vector<Row> rows = rowsOf(kernel, sources);
  rows.push_back({"total", "", kernel.total()});
  size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.place.size());
  text += fmt::format("  {:<{}}  executions  lanes  divergent  sectors/request  conflicts\n", "",
                      width);
  for (const auto& [place, source, counts] : rows) {
    text += fmt::format("  {:<{}}  {:>10}  {:>5}  {:>9}  {:>15}  {:>9}{}{:.{}}\n", place, width,
                        counts.executions, ratio(counts.lanes, counts.executions), counts.divergent,
                        ratio(counts.globalSectors, counts.globalRequests), counts.bankConflicts,
                        source.empty() ? "" : "  ", source, kWidestText);
  }
  const InstructionRecord& first =
      kernel.sites.empty() ? InstructionRecord{} : kernel.sites.front();
  if (kernel.lines().empty()) {
    text += fmt::format("  [No line table: {}]\n", kLineInfoHint);
  } else if (first.file != ir::kNone && sources.lines(kernel.files[first.file]).empty()) {
    text += fmt::format("  [{}]\n", SourceFiles::missingHint(kernel.files[first.file]));
  }
  return text;
}

}  // namespace

std::string summaryOf(const std::vector<KernelReport>& kernels) {
  if (kernels.empty()) return "margay: the program launched no kernel, so the profile is empty\n";
  std::vector<const KernelReport*> sorted;
  for (const KernelReport& kernel : kernels) sorted.push_back(&kernel);
  std::ranges::stable_sort(sorted, std::greater<>{}, [](const KernelReport* kernel) {
    const Counts total = kernel->total();
    return std::pair(total.waste(), total.executions);
  });
  SourceFiles sources;
  std::string text = "margay: profile, with the worst first. These are counts, not a GPU's times\n";
  for (const KernelReport* kernel : sorted) text += describe(*kernel, sources);
  return text;
}

}  // namespace margay::tools::profile
