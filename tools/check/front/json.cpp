// Margay's own report in JSON, which docs/checking.md describes.
#include <fmt/core.h>

#include "tools/check/front/outcome.h"
#include "tools/text/json.h"

namespace margay::tools::check {
namespace {

constexpr u32 kVersion = 1;

Json textOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json describeLine(const SourceLine& place) { return {{"file", place.file}, {"line", place.line}}; }

Json describeOwnLine(const Event& event) {
  const SourceLine* own = ownLine(event);
  return own != nullptr ? describeLine(*own) : Json{{"file", nullptr}, {"line", nullptr}};
}

Json describeEvent(const Event& event) {
  constexpr std::string_view kRoles[] = {"access", "allocation", "free"};
  const auto triple = [&](Dim3 id) { return event.onDevice ? Json{id.x, id.y, id.z} : Json(); };
  Json json{{"role", kRoles[static_cast<u8>(event.role)]},
            {"action", event.action},
            {"function", textOrNull(functionOf(event))}};
  json.update(describeOwnLine(event));
  json.update({{"thread", triple(event.thread)},
               {"block", triple(event.block)},
               {"instruction", textOrNull(event.instruction)},
               {"position", textOrNull(event.position)},
               {"stack", arrayOf(event.lines, describeLine)}});
  return json;
}

Json describeSubject(const Subject& subject) {
  if (subject.description.empty()) return nullptr;
  return {{"description", subject.description},
          {"base", fmt::format("{:#x}", subject.base)},
          {"size", subject.size},
          {"offset", static_cast<s64>(subject.address - subject.base)}};
}

Json describeFinding(const Reported& finding) {
  const Event first = finding.events.empty() ? Event{} : finding.events[0];
  Json json{{"tool", infoOf(finding.kind).tool},
            {"kind", infoOf(finding.kind).name},
            {"message", headlineOf(finding)},
            {"kernel", textOrNull(first.onDevice ? functionOf(first) : "")}};
  json.update(describeOwnLine(first));
  json.update({{"count", finding.count},
               {"processes", finding.processes},
               {"allocation", describeSubject(finding.subject)},
               {"events", arrayOf(finding.events, describeEvent)},
               {"notes", finding.notes}});
  return json;
}

}  // namespace

std::string jsonOf(const Outcome& outcome) {
  Json tools = Json::array(), findings = Json::array(), suppressed = Json::array();
  for (const auto& [name, tool] : kTools) {
    if ((outcome.tools & tool) != 0) tools.push_back(name);
  }
  for (const Reported& finding : outcome.findings)
    (finding.suppressed ? suppressed : findings).push_back(describeFinding(finding));
  return fileText({{"version", kVersion},
                   {"command", outcome.command},
                   {"tools", tools},
                   {"status", outcome.status ? Json(*outcome.status) : Json()},
                   {"complete", outcome.complete()},
                   {"findings", findings},
                   {"suppressed", suppressed}});
}

}  // namespace margay::tools::check
