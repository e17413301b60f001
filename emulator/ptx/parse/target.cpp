#include "emulator/ptx/parse/target.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/ptx/parse/lexer.h"

namespace margay::ptx {
namespace {

/// The version of PTX that brought each architecture.
constexpr std::pair<u32, u32> kFirstVersions[] = {
    {10, 10}, {11, 10}, {12, 12},  {13, 12},  {20, 20},  {21, 20},  {30, 30},  {32, 40},
    {35, 31}, {37, 41}, {50, 40},  {52, 41},  {53, 42},  {60, 50},  {61, 50},  {62, 50},
    {70, 51}, {72, 61}, {75, 63},  {80, 70},  {82, 62},  {86, 71},  {87, 74},  {88, 73},
    {89, 78}, {90, 78}, {100, 86}, {101, 86}, {103, 88}, {110, 90}, {120, 87}, {121, 88}};
constexpr u32 kFirstWithSpecificTargets = 80, kFirstWithFamilies = 88;

u32 parseVersion(Lexer& lexer) {
  lexer.expect(".version");
  std::string_view text = lexer.peek().text;
  const std::optional<u16> major = takeNumber<u16>(text);
  if (!major || text.size() != 2 || text[0] != '.' || !isDigit(text[1]))
    lexer.failExpected("a version such as 8.0");
  lexer.next();
  return *major * 10U + static_cast<u32>(text[1] - '0');
}

void checkExists(const Source& source, const Token& name, CodeTarget target, u32 version) {
  if (version > kDriverVersion) return;  // It may know architectures that Margay does not.
  using enum CodeTarget::Features;
  const auto* known =
      std::ranges::find(kFirstVersions, target.architecture, &std::pair<u32, u32>::first);
  if (known == std::end(kFirstVersions))
    source.fail(name.position, "unknown target " + quoted(name.text));
  u32 needed = known->second;
  if (target.features == Specific) needed = std::max(needed, kFirstWithSpecificTargets);
  if (target.features == Family) needed = std::max(needed, kFirstWithFamilies);
  if (version < needed) {
    source.fail(name.position, fmt::format("the target {} needs .version {}.{} or later",
                                           quoted(name.text), needed / 10, needed % 10));
  }
}

}  // namespace

Target parseHeader(Lexer& lexer) {
  Target target;
  target.version = parseVersion(lexer);
  lexer.expect(".target");
  parseTarget(lexer, target);
  return target;
}

Target readHeader(const Source& source) {
  Lexer lexer(source);
  return parseHeader(lexer);
}

void parseTarget(Lexer& lexer, Target& into) {
  const Position start = lexer.position();
  into.linked = into.architecture != 0;
  do {
    const Token option = lexer.expect(Token::Kind::Name, "a target");
    const std::string_view prefix = option.text.starts_with("sm_") ? "sm_" : "compute_";
    if (const std::optional<CodeTarget> named = CodeTarget::parse(option.text, prefix)) {
      checkExists(lexer.source(), option, *named, into.version);
      CodeTarget& newest = into;
      newest = std::max(newest, *named);
    } else if (option.text == "debug") {
      into.debug = true;
    } else if (option.text == "map_f64_to_f32") {
      continue;  // As in ptxas, doubles stay doubles on a device that has them.
    } else if (option.text != "texmode_unified" && option.text != "texmode_independent") {
      lexer.source().fail(option.position, "unknown target " + quoted(option.text));
    }
  } while (lexer.accept(","));
  if (into.architecture == 0) lexer.source().fail(start, "the target names no architecture");
}

}  // namespace margay::ptx
