// `margay check`: runs a program, and reports the faults in its kernels that a GPU would hide.
#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "runtime/config/options.h"
#include "tools/check/front/collector.h"
#include "tools/check/front/questions.h"
#include "tools/check/front/report_file.h"
#include "tools/cli/command_line.h"
#include "tools/process/launcher.h"
#include "tools/process/tool_folder.h"
#include "tools/text/printable.h"

namespace margay::tools {
namespace {

using namespace check;

constexpr u32 kAllTools = kMemcheck | kInitcheck | kRacecheck | kSynccheck;
constexpr int kFoundFaults = 1;
/// More are only in the reports.
constexpr size_t kMaxPrinted = 100;

struct Settings {
  u32 tools = 0;
  bool leaks = false;
  u64 shadowBytes = 0;
  Suppressions suppressions;
  std::deque<ReportFile> reports;

  void addTools(std::string_view list) {
    for (const std::string_view name : split(list, ',')) {
      const auto* found = std::ranges::find(kTools, name, &ToolName::name);
      if (found == std::end(kTools) && name != "all")
        throw runtime::OptionError(fmt::format(
            "'{}' is not memcheck, initcheck, racecheck, synccheck or all", printable(name)));
      tools |= name == "all" ? kAllTools : found->tool;
    }
  }

  void setShadowLimit(std::string_view text) {
    constexpr u64 kMost = u64{1} << 30;
    const u64 mebibytes = toUnsigned(text).value_or(0);
    if (mebibytes == 0 || mebibytes > kMost)
      throw runtime::OptionError(
          fmt::format("'{}' is not a number of MiB from 1 to {}", printable(text), kMost));
    shadowBytes = mebibytes << 20;
  }

  std::vector<Option> options() {
    return {
        {"--tool", "NAME", "memcheck, initcheck, racecheck, synccheck or all (the default)",
         [this](const std::string& list) { addTools(list); }},
        {"--report", "FILE", "Write .json, .xml (JUnit) or .sarif; %p is the pid, %r the rank",
         [this](const std::string& name) { reports.emplace_back(name); }},
        {"--suppressions", "FILE", "Leave out the faults that it lists",
         [this](const std::string& path) { suppressions.read(path); }},
        switchOption("--leaks", "Report allocations that are never freed",
                     [this] { leaks = true; }),
        {"--shadow-limit", "MIB", "The most memory for a process's shadow (default: what is free)",
         [this](const std::string& text) { setShadowLimit(text); }}};
  }
};

int run(Arguments arguments) {
  Settings settings;
  Outcome outcome{parseProgram(kCheckCommand, settings.options(), arguments)};
  outcome.tools =
      (settings.tools != 0 ? settings.tools : kAllTools) | (settings.leaks ? u32{kLeaks} : 0);
  // Should this process be killed, no report of an earlier run is left to pass for this one's.
  for (ReportFile& report : settings.reports) {
    report.claim();
    report.write(outcome);
  }
  const ToolFolder folder(kCheckFolderVariable);
  setenv(kToolsVariable, std::to_string(outcome.tools).c_str(), 1);
  setenv(kShadowVariable, std::to_string(settings.shadowBytes).c_str(), 1);
  setenv("MARGAY_ENGINE", "interp", 1);

  Collector collector(folder.path(), settings.suppressions, outcome);
  size_t printed = 0;
  const auto announce = [&](const Reported& finding) {
    if (++printed <= kMaxPrinted || !finding.isFault()) {
      fmt::print(stderr, "margay: {}{}", textOf(finding),
                 printed == 1 ? debugHintOf(finding, outcome) : "");
    } else if (printed == kMaxPrinted + 1) {
      fmt::print(stderr, "margay: only --report has the faults after the first {}\n", kMaxPrinted);
    }
  };
  const int status = runUnderMargay(outcome.command, [&] {
    const auto askers = findAskers(folder.path());
    collector.collect(false, announce);
    for (const auto& asker : askers) answer(asker, collector);
  });
  outcome.status = status;
  collector.collect(true, announce);
  fmt::print(stderr, "{}", summaryOf(outcome));
  for (const ReportFile& report : settings.reports) report.write(outcome);
  if (outcome.faults() != 0) return kFoundFaults;
  return status == 0 && !outcome.complete() ? static_cast<int>(Failure::Status::Internal) : status;
}

}  // namespace

constinit const Command kCheckCommand{
    "check", "margay check [OPTIONS] [--] PROGRAM [ARGUMENT]...",
    "Find bad accesses, races and wrong barriers, and exit with 1 if there are any", run};

}  // namespace margay::tools
