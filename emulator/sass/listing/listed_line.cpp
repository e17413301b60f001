#include "emulator/sass/listing/listed_line.h"

#include <fmt/core.h>

#include "emulator/base/code_error.h"
#include "emulator/base/text.h"
#include "emulator/sass/decode/printer.h"
#include "emulator/sass/listing/architecture.h"
#include "emulator/sass/listing/early_spelling.h"
#include "emulator/sass/listing/instruction_text.h"
#include "emulator/sass/listing/spelling.h"

namespace margay::sass {
namespace {

/// Stands for a label of nvdisasm's that a fragment does not include.
constexpr u64 kOutside = kFirstAddedAddress - 8;

bool leadsOutside(const Operand& operand) {
  return operand.kind == OperandKind::Target && operand.value == kOutside;
}

/// What a line means, whatever its hints and the tool's way of printing. The early tools disagree
/// on which shifts have .W.
std::string meaningOf(Instruction instruction, bool withTargets, bool early) {
  if (early) std::erase(instruction.modifiers, "W");
  for (Operand& operand : instruction.operands) {
    operand.reuse = operand.spaced = operand.enclosed = false;
    if (operand.kind == OperandKind::Integer) operand.value = static_cast<u32>(operand.value);
    if (operand.kind == OperandKind::Target && !withTargets) operand.value = 0;
    if (operand.base == kZeroRegister && operand.suffixes.empty()) operand.base.reset();
  }
  return print(instruction);
}

/// A word gives its targets relative to an address that the line may not have.
void copyTargets(const Instruction& from, Instruction& to) {
  for (size_t i = 0; i < std::min(from.operands.size(), to.operands.size()); ++i) {
    if (from.operands[i].kind == OperandKind::Target) to.operands[i] = from.operands[i];
  }
}

std::optional<Word> wordOf(const Statement& line, u32 architecture) {
  const size_t count = architecture < kFirstVolta ? 1 : 2;
  if (line.words.size() != count) return std::nullopt;
  return Word{line.words.front(), count == 2 ? line.words.back() : 0};
}

}  // namespace

LineReader::LineReader(u32 architecture, std::span<const Statement> lines, const Labels& labels)
    : architecture_(architecture),
      early_(std::any_of(lines.begin(), lines.end(),
                         [&](const Statement& line) {
                           return isEarly(architecture, line.text, line.wordIsFirst);
                         })),
      labels_(labels) {}

std::optional<u64> LineReader::findLabel(std::string_view name) const {
  const auto found = labels_.find(name);
  if (found == labels_.end())
    return name.starts_with(".L") ? std::optional(kOutside) : std::nullopt;
  if (found->second) return found->second;
  throw CodeError(CodeError::Kind::BadImage, fmt::format("the label {} is defined twice", name));
}

Instruction LineReader::parse(const Statement& line) const {
  checkOpcode(line.text, architecture_);
  Instruction instruction =
      parseInstruction(line.text, architecture_, [&](auto name) { return findLabel(name); });
  if (early_) respellEarly(instruction);
  checkOperands(instruction);
  return instruction;
}

std::vector<u64> LineReader::annotatedTargets(const Statement& line) const {
  std::vector<u64> targets;
  std::string_view rest = line.annotation;
  for (bool more = take(rest, "BRANCH_TARGETS"); more; more = take(rest, ",")) {
    if (const std::optional<u64> target = findLabel(takeWhile(rest, isLabelChar)))
      targets.push_back(*target);
  }
  return targets;
}

ListedInstruction LineReader::read(const Statement& line, u64 address,
                                   std::vector<std::string>& notes) const try {
  const Table& table = tableOf(architecture_);
  const std::optional<Word> word = wordOf(line, architecture_);
  if (line.text.empty()) {
    if (!word) throw CodeError(CodeError::Kind::BadImage, "it is not one whole instruction word");
    return {table.decode(address, *word), line.line};
  }
  Instruction instruction = parse(line);
  if (word) {
    std::optional<Instruction> encoded = table.tryDecode(line.address.value_or(0), *word);
    const bool placed = line.address && std::ranges::none_of(instruction.operands, leadsOutside);
    if (encoded && meaningOf(*encoded, placed, early_) == meaningOf(instruction, placed, early_)) {
      copyTargets(instruction, *encoded);
      instruction = std::move(*encoded);
    } else {
      notes.push_back(fmt::format("line {}: the text was edited, and runs as written: {}\n  {}",
                                  line.line, print(instruction),
                                  encoded ? "Its hex still says " + print(*encoded)
                                          : "Its hex is no instruction that is known"));
    }
  }
  instruction.address = address;
  return {std::move(instruction), line.line, annotatedTargets(line)};
} catch (const CodeError& error) {
  failAt(line.line, line.text.empty() ? error.what()
                                      : fmt::format("{}\n  {}", error.what(), quote(line.text)));
}

}  // namespace margay::sass
