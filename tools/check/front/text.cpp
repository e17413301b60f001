// The report for people.
#include <fmt/format.h>

#include <algorithm>

#include "emulator/base/text.h"
#include "emulator/machine/fault.h"
#include "tools/check/front/outcome.h"
#include "tools/source/source_files.h"
#include "tools/text/printable.h"

namespace margay::tools::check {
namespace {

std::string lineText(const SourceLine& place) {
  return fmt::format("{}:{}", place.file, place.line);
}

/// " in FUNCTION at FILE:LINE", or as much of that as is known.
std::string whereIs(const Event& event, bool withFunction) {
  std::string text = withFunction && !event.function.empty() ? " in " + functionOf(event) : "";
  if (const SourceLine* place = ownLine(event)) return text + " at " + lineText(*place);
  return event.position.empty() ? text : text + " at " + event.position;
}

std::string shellWord(std::string_view word) {
  const auto plain = [](char c) {
    return isWordChar(c) || std::string_view("+,-./:=@").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace

std::string headlineOf(const Finding& finding) {
  return printable(finding.title +
                   (finding.events.empty() ? "" : whereIs(finding.events[0], true)));
}

std::string sentenceOf(const Event& event) {
  if (!event.onDevice) return printable("the host " + event.action);
  return printable(fmt::format("thread {} of block {} {}", machine::toString(event.thread),
                               machine::toString(event.block), event.action));
}

std::string textOf(const Finding& finding) {
  std::string text = headlineOf(finding) + '\n';
  const auto add = [&](std::string_view indent, const std::string& line) {
    text += fmt::format("{}{}\n", indent, printable(line));
  };
  for (const Event& event : finding.events) {
    const Event& first = finding.events[0];
    if (event.role != Event::Role::Access) {
      const std::string where = whereIs(event, true);
      if (!where.empty())
        add("  ", (event.role == Event::Role::Free ? "freed" : "allocated") + where);
      continue;
    }
    const std::string_view indent = &event == &first ? "  " : "    ";
    add("  ", sentenceOf(event));
    const std::string where = whereIs(event, event.function != first.function);
    if (&event != &first && !where.empty()) add(indent, where.substr(1));
    if (!event.instruction.empty()) add(indent, event.instruction);
    const SourceLine* own = ownLine(event);
    for (const SourceLine& call : event.lines) {
      if (event.onDevice && &call > own && !isLibraryFile(call.file))
        add(indent, "called from " + lineText(call));
    }
  }
  for (const std::string& note : finding.notes) add("  ", note);
  return text;
}

std::string commandLineOf(const Outcome& outcome) {
  std::vector<std::string> words;
  std::ranges::transform(outcome.command, std::back_inserter(words), shellWord);
  return printable(fmt::format("{}", fmt::join(words, " ")));
}

std::string debugHintOf(const Finding& finding, const Outcome& outcome) {
  if (finding.events.empty() || !finding.events[0].onDevice || finding.events[0].lines.empty())
    return "";
  const SourceLine& place = finding.events[0].lines[0];
  const std::string command = fmt::format("break {}:{}", baseName(place.file), place.line);
  return fmt::format("  To stop there: margay debug -ex {} -ex run -- {}\n",
                     printable(shellWord(command)), commandLineOf(outcome));
}

std::string summaryOf(const Outcome& outcome) {
  if (outcome.faults() == 0) return "";
  std::string text = "margay: found " + counted(outcome.faults(), "fault");
  if (outcome.suppressed() != 0) text += fmt::format(", and suppressed {}", outcome.suppressed());
  text += '\n';
  bool deviceUnplaced = false, hostUnplaced = false;
  for (const Reported& finding : outcome.findings) {
    if (!finding.isFault()) continue;
    if (finding.count > 1) {
      const std::string where =
          finding.processes > 1 ? fmt::format(" in {} processes", finding.processes) : "";
      text += fmt::format("  {} times{}: {}\n", finding.count, where, headlineOf(finding));
    }
    if (!finding.events.empty() && finding.events[0].lines.empty())
      (finding.events[0].onDevice ? deviceUnplaced : hostUnplaced) = true;
  }
  if (deviceUnplaced) text += fmt::format("  For kernels, {}\n", kLineInfoHint);
  if (hostUnplaced) text += "  For the host's lines, build with nvcc -g\n";
  return text;
}

}  // namespace margay::tools::check
