// Coverage of device code, as a tracefile for lcov and genhtml.
#include <fmt/core.h>

#include <set>
#include <utility>

#include "tools/profile/report.h"
#include "tools/text/printable.h"

namespace margay::tools::profile {
namespace {

/// Each count is of threads.
struct FileCoverage {
  struct Function {
    u32 line = 0;
    u64 calls = 0;
  };

  std::map<u32, u64> lines;
  std::map<std::string, Function> functions;
};

using Coverage = std::map<std::string, FileCoverage>;

/// A line has run as often as the commonest of its instructions, and of those inlined into it.
void addKernel(Coverage& coverage, const KernelReport& kernel) {
  std::map<LineKey, u64> most;
  std::set<u32> begun;
  for (const InstructionRecord& site : kernel.sites) {
    if (site.file == ir::kNone) continue;
    std::vector<SourceLine> lines = site.calls;
    lines.push_back({site.file, site.line});
    for (const auto [file, line] : lines) {
      u64& count = most[{file, line}];
      count = std::max(count, site.counts.enabledLanes);
    }
    if (!begun.insert(site.function).second) continue;
    auto& function = coverage[kernel.files[site.file]].functions[kernel.functions[site.function]];
    function = {site.line, function.calls + site.counts.lanes};
  }
  for (const auto& [key, count] : most)
    coverage[kernel.files[key.first]].lines[key.second] += count;
}

/// Kernels that were never launched have lines too.
void addUnlaunched(Coverage& coverage, const std::vector<KernelReport>& kernels) {
  std::set<std::pair<std::string, Isa>> binaries;
  std::set<std::string> launched;
  for (const KernelReport& kernel : kernels) {
    binaries.emplace(kernel.binary, kernel.format.isa);
    launched.insert(kernel.functions.begin(), kernel.functions.end());
  }
  for (const auto& [path, isa] : binaries) {
    for (const dump::Code& code : listBinary(path, isa)) {
      bool first = true;
      for (const dump::Statement& statement : code.statements) {
        if (statement.file.empty() || launched.contains(code.name)) continue;
        FileCoverage& file = coverage[statement.file];
        file.lines.emplace(statement.line, 0);
        if (std::exchange(first, false))
          file.functions.try_emplace(code.name, FileCoverage::Function{statement.line});
      }
    }
  }
}

}  // namespace

std::string lcovOf(const std::vector<KernelReport>& kernels) {
  Coverage coverage;
  for (const KernelReport& kernel : kernels) addKernel(coverage, kernel);
  addUnlaunched(coverage, kernels);
  std::string text;
  for (auto& [path, file] : coverage) {
    file.lines.erase(0);
    text += fmt::format("TN:\nSF:{}\n", printable(path));
    size_t called = 0, reached = 0;
    for (const auto& [name, function] : file.functions) {
      text += fmt::format("FN:{},{}\nFNDA:{},{}\n", function.line, printable(name), function.calls,
                          printable(name));
      called += function.calls != 0 ? 1 : 0;
    }
    text += fmt::format("FNF:{}\nFNH:{}\n", file.functions.size(), called);
    for (const auto& [line, count] : file.lines) {
      text += fmt::format("DA:{},{}\n", line, count);
      reached += count != 0 ? 1 : 0;
    }
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", file.lines.size(), reached);
  }
  return text;
}

}  // namespace margay::tools::profile
