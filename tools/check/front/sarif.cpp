// The report in SARIF 2.1.0, for code scanning.
#include <fmt/core.h>

#include <filesystem>

#include "emulator/base/text.h"
#include "tools/check/front/outcome.h"
#include "tools/text/json.h"

namespace margay::tools::check {
namespace {

/// Braces would be placeholders, and brackets before a parenthesis a link.
Json message(std::string_view text) {
  std::string literal;
  for (const char c : text) {
    if (c == '(' && literal.ends_with(']')) literal += ' ';
    literal.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"text", literal}};
}

/// Code scanning finds a file by its path from the checkout, which is where a job runs.
std::string uriOf(const std::string& file) {
  std::error_code ignored;
  std::string path = std::filesystem::path(file).lexically_normal();
  const std::string here = std::filesystem::current_path(ignored) / "";
  if (here.size() > 1 && path.starts_with(here)) path.erase(0, here.size());
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const bool safe = isWordChar(c) || std::string_view("/-.~").find(c) != std::string_view::npos;
    uri += safe ? std::string(1, c) : fmt::format("%{:02X}", static_cast<u8>(c));
  }
  return uri;
}

Json location(const Event& event) {
  Json json{{"message", message(sentenceOf(event))}};
  if (const SourceLine* own = ownLine(event)) {
    json["physicalLocation"] = {{"artifactLocation", {{"uri", uriOf(own->file)}}},
                                {"region", {{"startLine", std::max(own->line, 1U)}}}};
  }
  if (!event.function.empty())
    json["logicalLocations"][0] = {{"fullyQualifiedName", functionOf(event)}, {"kind", "function"}};
  return json;
}

Json result(const Reported& finding) {
  const std::span<const Event> events = finding.events;
  const size_t main = std::min<size_t>(events.size(), 1);
  Json related = arrayOf(events.subspan(main), location);
  // The schema wants these distinct.
  for (size_t id = 0; id < related.size(); ++id) related[id]["id"] = id;
  Json json{{"ruleId", infoOf(finding.kind).name},
            {"ruleIndex", static_cast<u32>(finding.kind)},
            {"level", "error"},
            {"message", message(textOf(finding))},
            {"occurrenceCount", finding.count},
            {"locations", arrayOf(events.first(main), location)},
            {"relatedLocations", related}};
  if (finding.suppressed) json["suppressions"][0] = {{"kind", "external"}};
  return json;
}

Json rule(const KindInfo& kind) {
  return {{"id", kind.name},
          {"shortDescription", message(kind.meaning)},
          {"properties", {{"tags", Json::array({kind.tool})}}}};
}

}  // namespace

std::string sarifOf(const Outcome& outcome) {
  Json invocation{{"commandLine", commandLineOf(outcome)},
                  {"executionSuccessful", outcome.complete()}};
  if (outcome.status) invocation["exitCode"] = *outcome.status;
  const Json run{{"tool", {{"driver", {{"name", "Margay"}, {"rules", arrayOf(kKinds, rule)}}}}},
                 {"invocations", Json::array({invocation})},
                 {"results", arrayOf(outcome.findings, result)}};
  return fileText({{"version", "2.1.0"},
                   {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                   {"runs", Json::array({run})}});
}

}  // namespace margay::tools::check
