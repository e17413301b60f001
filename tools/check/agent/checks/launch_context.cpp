#include "tools/check/agent/checks/launch_context.h"

#include <fmt/core.h>

#include "emulator/base/symbol_name.h"
#include "tools/check/agent/reporting/wording.h"

namespace margay::tools::check {

void CheckerState::giveUp(Tool tool) {
  tools &= ~u32{tool};
  log.addIncomplete(fmt::format(
      "{} ran out of memory for its shadow, and left the rest of the process unchecked; give it "
      "more, a smaller input, or a run of its own with --tool",
      std::ranges::find(kTools, tool, &ToolName::tool)->name));
}

Subject LaunchContext::subjectOf(const ir::NamedVariable& variable, u64 address) const {
  const bool dynamic = variable.space == ir::Space::Shared && variable.size == 0;
  const u64 size = dynamic ? launch.dynamicSharedBytes : variable.size;
  std::string name = demangle(variable.name);
  // A function's own variable is named after the function's whole signature.
  if (const size_t scope = name.rfind(")::"); scope != std::string::npos) name.erase(0, scope + 3);
  const std::string noun = variable.space == ir::Space::Local ? "local variable"
                           : dynamic                          ? "dynamic shared array " + name
                                                              : "variable " + name;
  return {sized(size) + ' ' + noun, variable.address, size, address};
}

Subject LaunchContext::sharedSubject(u64 address) const {
  for (const ir::NamedVariable& variable : kernel.variables) {
    if (variable.space != ir::Space::Shared) continue;
    Subject subject = subjectOf(variable, address);
    if (address - subject.base < subject.size) return subject;
  }
  const u64 size = sharedEnd() - kernel.sharedStart;
  return {fmt::format("the block's {} of shared memory", bytesText(size)), kernel.sharedStart, size,
          address};
}

void LaunchContext::locate(Finding& finding, ir::Space space, u64 address) const {
  if (space == ir::Space::Shared) {
    finding.subject = sharedSubject(address);
  } else if (const std::optional<AllocationInfo> info = checker.allocations.nearest(address)) {
    info->describe(finding, address);
  }
}

}  // namespace margay::tools::check
