// The report in JUnit's XML: a failed case for each fault, and a passed one for each tool with
// none.
#include <fmt/format.h>

#include <algorithm>

#include "tools/check/front/outcome.h"
#include "tools/text/escapes.h"

namespace margay::tools::check {
namespace {

class Suite {
 public:
  /// `verdict` is "failure", "error" or "skipped", or empty for a case that passed.
  void add(std::string_view tool, std::string_view name, std::string_view verdict = "",
           std::string_view type = "", std::string_view details = "") {
    cases_ += fmt::format(R"(    <testcase classname="margay.{}" name="{}")", tool, xmlText(name));
    verdicts_.push_back(verdict);
    if (verdict.empty()) {
      cases_ += "/>\n";
      return;
    }
    const std::string typed = verdict == "skipped" ? "" : fmt::format(R"( type="{}")", type);
    cases_ += fmt::format(">\n      <{0}{1} message=\"{2}\">{3}</{0}>\n    </testcase>\n", verdict,
                          typed, xmlText(name), xmlText(details));
  }

  std::string document(std::string_view name) const {
    const auto count = [&](std::string_view verdict) {
      return std::ranges::count(verdicts_, verdict);
    };
    const std::string totals = fmt::format(R"(tests="{}" failures="{}" errors="{}")",
                                           verdicts_.size(), count("failure"), count("error"));
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"margay check\" {0}>\n"
        "  <testsuite name=\"{1}\" {0} skipped=\"{2}\">\n{3}  </testsuite>\n</testsuites>\n",
        totals, xmlText(name), count("skipped"), cases_);
  }

 private:
  std::string cases_;
  std::vector<std::string_view> verdicts_;
};

}  // namespace

std::string junitOf(const Outcome& outcome) {
  Suite suite;
  for (const Reported& finding : outcome.findings) {
    const KindInfo& kind = infoOf(finding.kind);
    const std::string repeats = finding.count > 1 ? fmt::format("  {} times\n", finding.count) : "";
    suite.add(kind.tool, headlineOf(finding),
              finding.suppressed  ? "skipped"
              : finding.isFault() ? "failure"
                                  : "error",
              kind.name, textOf(finding) + repeats);
  }
  for (const ToolName& tool : kTools) {
    const auto itsFault = [&](const Reported& each) {
      return each.isFault() && infoOf(each.kind).tool == tool.name;
    };
    if ((outcome.tools & tool.tool) != 0 && outcome.complete() &&
        std::ranges::none_of(outcome.findings, itsFault))
      suite.add(tool.name, tool.name);
  }
  if (outcome.status != 0) {
    suite.add("program",
              outcome.status ? fmt::format("the program ended with status {}", *outcome.status)
                             : "the check has not finished",
              "error", "program");
  }
  return suite.document(commandLineOf(outcome));
}

}  // namespace margay::tools::check
