// The reports in JSON: Margay's own, which docs/checking.md describes, and SARIF 2.1.0.
#include <fmt/format.h>

#include <filesystem>

#include "tools/check/front/outcome.h"
#include "tools/watch/escapes.h"

namespace margay::tools::check {
namespace {

constexpr u32 kVersion = 1;

using Members = std::vector<std::pair<std::string_view, std::string>>;

std::string enclosed(char open, const std::vector<std::string>& items, char close) {
  constexpr size_t kLongestLine = 80;
  const std::string flat = fmt::format("{}", fmt::join(items, ", "));
  if (flat.size() <= kLongestLine && flat.find('\n') == std::string::npos)
    return open + flat + close;
  std::string text(1, open);
  for (const char c : fmt::format("\n{}", fmt::join(items, ",\n")))
    text += c == '\n' ? std::string("\n  ") : std::string(1, c);
  return text + '\n' + close;
}

std::string object(const Members& members) {
  std::vector<std::string> items;
  for (const auto& [name, value] : members) items.push_back(fmt::format("\"{}\": {}", name, value));
  return enclosed('{', items, '}');
}

std::string array(const auto& elements, auto describe) {
  std::vector<std::string> items;
  items.reserve(std::size(elements));
  for (const auto& element : elements) items.push_back(describe(element));
  return enclosed('[', items, ']');
}

std::string arrayOf(const std::string& item) { return enclosed('[', {item}, ']'); }
std::string plain(auto value) { return fmt::format("{}", value); }
std::string textOrNull(const std::string& text) { return text.empty() ? "null" : jsonString(text); }

// ---- Margay's own ----

std::string describe(const Event& event) {
  constexpr std::string_view kRoles[] = {"access", "allocation", "free"};
  const auto triple = [&](Dim3 id) {
    return event.onDevice ? fmt::format("[{}, {}, {}]", id.x, id.y, id.z) : "null";
  };
  const auto line = [](const SourcePlace& place) {
    return object({{"file", jsonString(place.file)}, {"line", plain(place.line)}});
  };
  const SourcePlace* own = ownLine(event);
  return object({{"role", jsonString(kRoles[static_cast<u8>(event.role)])},
                 {"action", jsonString(event.action)},
                 {"function", textOrNull(functionOf(event))},
                 {"file", own != nullptr ? jsonString(own->file) : "null"},
                 {"line", own != nullptr ? plain(own->line) : "null"},
                 {"thread", triple(event.thread)},
                 {"block", triple(event.block)},
                 {"instruction", textOrNull(event.instruction)},
                 {"position", textOrNull(event.position)},
                 {"stack", array(event.lines, line)}});
}

std::string describe(const Subject& subject) {
  if (subject.description.empty()) return "null";
  return object({{"description", jsonString(subject.description)},
                 {"base", fmt::format("\"{:#x}\"", subject.base)},
                 {"size", plain(subject.size)},
                 {"offset", plain(static_cast<s64>(subject.address - subject.base))}});
}

std::string describe(const Reported& finding) {
  const Event first = finding.events.empty() ? Event{} : finding.events[0];
  const SourcePlace* own = ownLine(first);
  return object(
      {{"tool", jsonString(infoOf(finding.kind).tool)},
       {"kind", jsonString(infoOf(finding.kind).name)},
       {"message", jsonString(headlineOf(finding))},
       {"kernel", textOrNull(first.onDevice ? functionOf(first) : "")},
       {"file", own != nullptr ? jsonString(own->file) : "null"},
       {"line", own != nullptr ? plain(own->line) : "null"},
       {"count", plain(finding.count)},
       {"processes", plain(finding.processes)},
       {"allocation", describe(finding.subject)},
       {"events", array(finding.events, [](const Event& event) { return describe(event); })},
       {"notes", array(finding.notes, jsonString)}});
}

// ---- SARIF ----

/// Braces would be placeholders, and brackets before a parenthesis a link.
std::string message(std::string_view text) {
  std::string literal;
  for (const char c : text) {
    if (c == '(' && literal.ends_with(']')) literal += ' ';
    literal.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return object({{"text", jsonString(literal)}});
}

/// Code scanning finds a file by its path from the checkout, which is where a job runs.
std::string uriOf(const std::string& file) {
  std::error_code ignored;
  std::string path = std::filesystem::path(file).lexically_normal();
  const std::string here = std::filesystem::current_path(ignored) / "";
  if (here.size() > 1 && path.starts_with(here)) path.erase(0, here.size());
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const bool safe = std::isalnum(static_cast<u8>(c)) != 0 ||
                      std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += safe ? std::string(1, c) : fmt::format("%{:02X}", static_cast<u8>(c));
  }
  return uri;
}

std::string location(const Event& event) {
  Members members{{"message", message(sentenceOf(event))}};
  if (const SourcePlace* own = ownLine(event)) {
    members.emplace_back(
        "physicalLocation",
        object({{"artifactLocation", object({{"uri", jsonString(uriOf(own->file))}})},
                {"region", object({{"startLine", plain(std::max(own->line, 1U))}})}}));
  }
  if (!event.function.empty()) {
    members.emplace_back("logicalLocations",
                         arrayOf(object({{"fullyQualifiedName", jsonString(functionOf(event))},
                                         {"kind", R"("function")"}})));
  }
  return object(members);
}

std::string result(const Reported& finding) {
  const std::span<const Event> events = finding.events;
  const size_t main = std::min<size_t>(events.size(), 1);
  // The schema wants these distinct.
  u32 id = 0;
  const auto related = [&](const Event& event) {
    return fmt::format("{{\"id\": {}, {}", id++, location(event).substr(1));
  };
  Members members{{"ruleId", jsonString(infoOf(finding.kind).name)},
                  {"ruleIndex", plain(static_cast<u32>(finding.kind))},
                  {"level", R"("error")"},
                  {"message", message(textOf(finding))},
                  {"occurrenceCount", plain(finding.count)},
                  {"locations", array(events.first(main), location)},
                  {"relatedLocations", array(events.subspan(main), related)}};
  if (finding.suppressed) members.emplace_back("suppressions", R"([{"kind": "external"}])");
  return object(members);
}

std::string rule(const KindInfo& kind) {
  return object({{"id", jsonString(kind.name)},
                 {"shortDescription", message(kind.meaning)},
                 {"properties", object({{"tags", arrayOf(jsonString(kind.tool))}})}});
}

}  // namespace

std::string jsonOf(const Outcome& outcome) {
  std::vector<std::string> tools, findings, suppressed;
  for (const auto& [name, tool] : kTools) {
    if ((outcome.tools & tool) != 0) tools.push_back(jsonString(name));
  }
  for (const Reported& finding : outcome.findings)
    (finding.suppressed ? suppressed : findings).push_back(describe(finding));
  return object({{"version", plain(kVersion)},
                 {"command", array(outcome.command, jsonString)},
                 {"tools", enclosed('[', tools, ']')},
                 {"status", outcome.status ? plain(*outcome.status) : "null"},
                 {"complete", plain(outcome.complete())},
                 {"findings", enclosed('[', findings, ']')},
                 {"suppressed", enclosed('[', suppressed, ']')}}) +
         '\n';
}

std::string sarifOf(const Outcome& outcome) {
  Members invocation{{"commandLine", jsonString(commandLineOf(outcome))},
                     {"executionSuccessful", plain(outcome.complete())}};
  if (outcome.status) invocation.emplace_back("exitCode", plain(*outcome.status));
  const std::string driver = object({{"name", R"("Margay")"}, {"rules", array(kKinds, rule)}});
  const std::string run = object({{"tool", object({{"driver", driver}})},
                                  {"invocations", arrayOf(object(invocation))},
                                  {"results", array(outcome.findings, result)}});
  return object({{"version", R"("2.1.0")"},
                 {"$schema", R"("https://json.schemastore.org/sarif-2.1.0.json")"},
                 {"runs", arrayOf(run)}}) +
         '\n';
}

}  // namespace margay::tools::check
