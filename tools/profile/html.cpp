// The report as one page, with source, PTX and machine code side by side.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "tools/profile/report.h"
#include "tools/source/source_files.h"
#include "tools/text/escapes.h"
#include "tools/text/printable.h"

namespace margay::tools::profile {
namespace {

constexpr std::string_view kHead =
#include "tools/profile/page.inc"
    ;
constexpr std::string_view kCountHeadings =
    R"(<th title="Executions by warps">runs<th title="Active lanes, on average">lanes)"
    R"(<th title="Divergent branches">div<th title="Global sectors a request">sect)"
    R"(<th title="Shared bank conflicts">conf)";
/// The lines that are shown around those that have code.
constexpr u32 kContext = 3;

std::string escaped(std::string_view text) { return xmlText(printable(text)); }

u64 costOf(const Counts& counts) { return counts.executions + counts.waste(); }

std::string cell(const std::string& text, bool bad = false) {
  return (bad ? "<td class=bad>" : "<td>") + text;
}

std::string cells(const Counts* counts) {
  if (counts == nullptr) return "<td><td><td><td><td>";
  const auto unlessZero = [](u64 count) {
    return cell(count != 0 ? std::to_string(count) : "", count != 0);
  };
  return cell(std::to_string(counts->executions)) +
         cell(counts->executions != 0 ? ratio(counts->lanes, counts->executions) : "") +
         unlessZero(counts->divergent) +
         cell(counts->globalRequests != 0 ? ratio(counts->globalSectors, counts->globalRequests)
                                          : "",
              counts->globalSectors > counts->idealSectors) +
         unlessZero(counts->bankConflicts);
}

std::string heading(std::string_view text) {
  return fmt::format("<tr class=heading><td colspan=7>{}\n", escaped(text));
}

std::string pane(std::string_view name, std::string_view title, bool counted,
                 const std::string& rows) {
  return fmt::format("<div class=\"pane {}\"><table><tr><th>{}<th>{}\n{}</table></div>\n", name,
                     counted ? kCountHeadings : "", title, rows);
}

class Section {
 public:
  Section(const KernelReport& kernel, SourceFiles& sources)
      : kernel_(kernel), sources_(sources), lines_(kernel.inclusiveLines()) {
    for (const auto& [key, counts] : lines_) {
      if (costOf(counts) <= hottestLine_) continue;
      hottestLine_ = costOf(counts);
      worst_ = key;
    }
    for (const InstructionRecord& site : kernel.sites)
      hottestSite_ = std::max(hottestSite_, costOf(site.counts));
  }

  /// `other` has the functions of the instruction set that did not run.
  std::string render(size_t number, const std::vector<dump::Code>& other) {
    std::string html = fmt::format("<section id=k{}>\n<h2>{}</h2>\n<ul>", number,
                                   escaped(displayName(kernel_.name)));
    for (const std::string& fact : kernel_.facts()) html += "<li>" + escaped(fact);
    const bool ptx = kernel_.format.isa == Isa::Ptx;
    const std::string ran =
        pane(ptx ? "ptx" : "sass", isaName(kernel_.format.isa), true, siteRows());
    const std::string rest = pane(
        ptx ? "sass" : "ptx", ptx ? "SASS, coloured by its lines" : "PTX, coloured by its lines",
        false, otherRows(other));
    return fmt::format("{}</ul>\n<div class=panes>\n{}{}{}</div>\n</section>\n", html,
                       pane("source", "Source", true, sourceRows()), ptx ? ran : rest,
                       ptx ? rest : ran);
  }

 private:
  static std::string row(LineKey key, const Counts* counts, u64 hottest,
                         std::string_view kind = "") {
    const double heat =
        counts != nullptr ? static_cast<double>(costOf(*counts)) / static_cast<double>(hottest) : 0;
    return fmt::format("<tr data-line=\"{}\" class=\"{}\" style=\"--heat:{:.2f}\">",
                       key.first != ir::kNone ? fmt::format("{}:{}", key.first, key.second) : "",
                       counts != nullptr && counts->executions == 0 ? "cold" : kind, heat);
  }

  const Counts* countsOf(LineKey key) const {
    const auto found = lines_.find(key);
    return found != lines_.end() ? &found->second : nullptr;
  }

  std::string sourceRows() {
    if (lines_.empty()) return heading(fmt::format("No line table: {}", kLineInfoHint));
    std::set<LineKey> shown;
    for (const auto& [key, counts] : lines_) {
      const size_t size = sources_.lines(kernel_.files[key.first]).size();
      shown.insert(key);
      for (u64 line = std::max(key.second, kContext + 1) - kContext;
           line <= std::min(u64{key.second} + kContext, size); ++line)
        shown.emplace(key.first, line);
    }
    std::string html;
    LineKey last{ir::kNone, 0};
    for (const LineKey& key : shown) {
      const std::string& path = kernel_.files[key.first];
      if (key.first != last.first)
        html += heading(sources_.lines(path).empty() ? SourceFiles::missingHint(path)
                                                     : std::string(baseName(path)));
      if (key.first == last.first && key.second != last.second + 1) html += heading("...");
      last = key;
      html += fmt::format(
          "{}<td>{}{}<td>{}\n", row(key, countsOf(key), hottestLine_, key == worst_ ? "worst" : ""),
          key.second, cells(countsOf(key)), escaped(sources_.line(path, key.second)));
    }
    return html;
  }

  std::string siteRows() const {
    std::string html;
    u32 function = 0;
    for (const InstructionRecord& site : kernel_.sites) {
      if (std::exchange(function, site.function) != site.function)
        html += heading(displayName(kernel_.functions[function]));
      html += fmt::format(
          "{}<td>{}{}<td>{}\n", row({site.file, site.line}, &site.counts, hottestSite_),
          addressText(kernel_.format.isa, site.position), cells(&site.counts), escaped(site.text));
    }
    return html;
  }

  std::string otherRows(const std::vector<dump::Code>& other) const {
    const Isa isa = kernel_.format.isa == Isa::Ptx ? Isa::Sass : Isa::Ptx;
    std::string html;
    for (const std::string& function : kernel_.functions) {
      const auto code = std::ranges::find(other, function, &dump::Code::name);
      if (code == other.end()) continue;
      if (!html.empty()) html += heading(displayName(function));
      for (const dump::Statement& statement : code->statements) {
        const auto file = std::ranges::find(kernel_.files, statement.file);
        const LineKey key{file != kernel_.files.end()
                              ? static_cast<u32>(file - kernel_.files.begin())
                              : ir::kNone,
                          statement.line};
        html += fmt::format("{}<td>{}<td>{}\n", row(key, countsOf(key), hottestLine_),
                            addressText(isa, statement.position), escaped(statement.text));
      }
    }
    return html.empty() ? heading("The program's file has none; nvcc -arch=sm_NN gives it both")
                        : html;
  }

  const KernelReport& kernel_;
  SourceFiles& sources_;
  const std::map<LineKey, Counts> lines_;
  LineKey worst_{ir::kNone, 0};
  u64 hottestLine_ = 1, hottestSite_ = 1;
};

}  // namespace

std::string htmlOf(const std::vector<KernelReport>& kernels) {
  SourceFiles sources;
  std::map<std::pair<std::string, Isa>, std::vector<dump::Code>> binaries;
  std::string links, sections;
  for (size_t number = 0; number < kernels.size(); ++number) {
    const KernelReport& kernel = kernels[number];
    const Isa other = kernel.format.isa == Isa::Ptx ? Isa::Sass : Isa::Ptx;
    const auto [binary, fresh] = binaries.try_emplace({kernel.binary, other});
    if (fresh) binary->second = listBinary(kernel.binary, other);
    links += fmt::format("<a href=\"#k{}\">{}</a>\n", number, escaped(displayName(kernel.name)));
    sections += Section(kernel, sources).render(number, binary->second);
  }
  return fmt::format("{}<nav>\n{}</nav>\n{}</body>\n</html>\n", kHead,
                     kernels.empty() ? "No kernel was launched." : links, sections);
}

}  // namespace margay::tools::profile
