#include "emulator/ptx/parse/requirements.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "emulator/base/text.h"

namespace margay::ptx {
namespace {

using Words = std::vector<std::string_view>;

struct Row {
  std::string_view pattern;
  u32 version;
  u32 architecture = 0;
  CodeTarget::Features features = CodeTarget::Features::Portable;
};

using enum CodeTarget::Features;

constexpr Row kRows[] = {
#include "emulator/ptx/parse/requirements.inc"
};

struct Condition {
  Words modifiers;  ///< Any one of them meets it.
  bool negated = false;

  bool isMetBy(const Instruction& instruction) const {
    const auto& written = instruction.modifiers;
    return negated !=
           (std::ranges::find_first_of(written, modifiers, {}, &Modifier::name) != written.end());
  }
};

struct Rule {
  const Row* row;
  std::vector<Condition> conditions;

  bool appliesTo(const Instruction& instruction) const {
    return std::ranges::all_of(
        conditions, [&](const Condition& condition) { return condition.isMetBy(instruction); });
  }
};

std::unordered_map<std::string_view, std::vector<Rule>> compileRules() {
  std::unordered_map<std::string_view, std::vector<Rule>> rules;
  for (const Row& row : kRows) {
    const Words words = split(row.pattern, ' ');
    Rule rule{&row};
    for (const std::string_view word : std::span(words).subspan(1)) {
      const bool negated = word.starts_with('!');
      rule.conditions.push_back({split(word.substr(negated ? 1 : 0), '|'), negated});
    }
    for (const std::string_view name : split(words[0], '|')) rules[name].push_back(rule);
  }
  return rules;
}

std::span<const Rule> rulesFor(std::string_view name) {
  // Never destroyed: a kernel may be lowered while the program exits.
  static const auto& rules = *new auto(compileRules());
  const auto found = rules.find(name);
  return found != rules.end() ? found->second : std::span<const Rule>();
}

bool hasArchitecture(const Target& target, const Row& row) {
  if (target.features < row.features) return false;
  if (row.features == Specific) return target.architecture == row.architecture;
  return target.architecture >= row.architecture;
}

bool meets(const Target& target, const Row& row) {
  return target.version >= row.version && hasArchitecture(target, row);
}

[[noreturn]] void refuse(const Source& source, const Target& target, const Row& row, Position at,
                         std::string_view what) {
  if (hasArchitecture(target, row)) {
    source.fail(at, fmt::format("{} needs .version {}.{} or later, and the module has {}.{}",
                                quoted(what), row.version / 10, row.version % 10,
                                target.version / 10, target.version % 10));
  }
  constexpr std::string_view kRanges[] = {" or later", " or later, with the suffix a or f", "a"};
  source.fail(
      at, fmt::format("{} needs .target sm_{}{}, and the module has {}", quoted(what),
                      row.architecture, kRanges[static_cast<size_t>(row.features)], target.name()));
}

void checkName(const Source& source, const Target& target, std::string_view name, Position at) {
  for (const Rule& rule : rulesFor(name)) {
    if (!meets(target, *rule.row)) refuse(source, target, *rule.row, at, name);
  }
}

std::string spelling(const Instruction& instruction) {
  std::string text(instruction.opcode);
  for (const Modifier& modifier : instruction.modifiers) text.append(".").append(modifier.name);
  return text;
}

/// From Volta on, a warp's threads need not be together, so these have to name their members.
void checkNotRemoved(const Source& source, const Target& target, const Instruction& instruction) {
  if (instruction.opcode != "shfl" && instruction.opcode != "vote") return;
  if (target.linked || target.architecture < 70 || target.version < 64 ||
      std::ranges::count(instruction.modifiers, "sync", &Modifier::name) != 0) {
    return;
  }
  source.fail(instruction.position,
              quoted(spelling(instruction)) + " needs .sync from sm_70 and PTX 6.4 on");
}

}  // namespace

void checkInstruction(const Source& source, const Target& target, const Instruction& instruction) {
  for (const Rule& rule : rulesFor(instruction.opcode)) {
    if (!meets(target, *rule.row) && rule.appliesTo(instruction))
      refuse(source, target, *rule.row, instruction.position, spelling(instruction));
  }
  checkNotRemoved(source, target, instruction);
  if (instruction.opcode != "mov" && instruction.opcode != "cvt") return;
  for (const Operand& operand : instruction.operands) {
    if (operand.name.starts_with('%')) checkName(source, target, operand.name, operand.position);
  }
}

void checkDirective(const Source& source, const Target& target, const Token& directive) {
  if (directive.kind == Token::Kind::Directive)
    checkName(source, target, directive.text, directive.position);
}

}  // namespace margay::ptx
