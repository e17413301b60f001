// `margay check`: runs a program, and reports the faults in its kernels that a GPU would hide.
#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>

#include "emulator/base/numbers.h"
#include "tools/check/front/collector.h"
#include "tools/check/front/report_file.h"
#include "tools/cli/flag_values.h"
#include "tools/process/child.h"
#include "tools/process/launcher.h"
#include "tools/process/tool_folder.h"
#include "tools/text/printable.h"

namespace margay::tools {
namespace {

using namespace check;

constexpr const char* kHelp =
    "  --tool NAME                 memcheck, initcheck, racecheck, synccheck or all (the default)\n"
    "  --report FILE               Write .json, .xml (JUnit) or .sarif; %p is the pid, %r the "
    "rank\n"
    "  --suppressions FILE         Leave out the faults that it lists\n"
    "  --leaks                     Report allocations that are never freed\n"
    "  --shadow-limit MIB          The most memory for a process's shadow (default: what is "
    "free)\n";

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
    const std::string_view name = list.substr(0, list.find(','));
    const auto* found = std::ranges::find(kTools, name, &ToolName::name);
    if (found == std::end(kTools) && name != "all") {
      throw Failure(
          Failure::Status::Usage,
          fmt::format("--tool: '{}' is not memcheck, initcheck, racecheck, synccheck or all",
                      printable(name)));
    }
    tools |= name == "all" ? kAllTools : found->tool;
    if (name.size() != list.size()) addTools(list.substr(name.size() + 1));
  }

  void setShadowLimit(const std::string& text) {
    constexpr u64 kMost = u64{1} << 30;
    const u64 mebibytes = toUnsigned(text).value_or(0);
    if (mebibytes == 0 || mebibytes > kMost) {
      throw Failure(Failure::Status::Usage,
                    fmt::format("--shadow-limit: '{}' is not a number of MiB from 1 to {}",
                                printable(text), kMost));
    }
    shadowBytes = mebibytes << 20;
  }

  bool take(Arguments& rest) {
    const std::string_view argument = rest.front(), flag = argument.substr(0, argument.find('='));
    if (flag == "--tool") {
      addTools(takeValue(rest, "NAME"));
    } else if (flag == "--report") {
      reports.emplace_back(takeValue(rest, "FILE"));
    } else if (flag == "--suppressions") {
      suppressions.read(takeValue(rest, "FILE"));
    } else if (flag == "--shadow-limit") {
      setShadowLimit(takeValue(rest, "MIB"));
    } else if (argument == "--leaks") {
      leaks = true;
      rest = rest.subspan(1);
    } else {
      return false;
    }
    return true;
  }
};

/// Calls `look` now and then until the program ends. A signal that would end this process goes to
/// the program instead, so that what it has found is still reported.
int runProgram(Arguments arguments, const std::function<void()>& look) {
  constexpr timespec kPeriod{0, 200'000'000};
  sigset_t awaited, before;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&awaited, number);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const auto inherited = std::signal(SIGCHLD, SIG_DFL);
  const pid_t program = startChild([&]() -> int {
    std::signal(SIGCHLD, inherited);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    executeUnderMargay(arguments);
  });
  int status = 0;
  while (waitpid(program, &status, WNOHANG) == 0) {
    look();
    siginfo_t signal{};
    const int number = sigtimedwait(&awaited, &signal, &kPeriod);
    // The terminal has sent its own to the program too.
    if (number > 0 && number != SIGCHLD && signal.si_code != SI_KERNEL) kill(program, number);
  }
  return exitStatusOf(status);
}

int run(Arguments arguments) {
  Settings settings;
  if (!takeProgramOptions(arguments, kCheckCommand, kHelp,
                          [&](Arguments& rest) { return settings.take(rest); }))
    return 0;
  Outcome outcome{
      {arguments.begin(), arguments.end()},
      (settings.tools != 0 ? settings.tools : kAllTools) | (settings.leaks ? u32{kLeaks} : 0)};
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
  const int status = runProgram(arguments, [&] { collector.collect(false, announce); });
  outcome.status = status;
  collector.collect(true, announce);
  fmt::print(stderr, "{}", summaryOf(outcome));
  for (const ReportFile& report : settings.reports) report.write(outcome);
  if (outcome.faults() != 0) return kFoundFaults;
  return status == 0 && !outcome.complete() ? static_cast<int>(Failure::Status::Internal) : status;
}

}  // namespace

constinit const Command kCheckCommand{
    "check", "Find bad accesses, races and wrong barriers, and exit with 1 if there are any", run};

}  // namespace margay::tools
