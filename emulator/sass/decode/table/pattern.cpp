// Matches a word against a pattern, and builds the instruction from the parts found.
#include "emulator/sass/decode/table/pattern.h"

#include <bit>

namespace margay::sass::table {
namespace {

u64 bitsFrom(Word word, u32 start) {
  if (start >= 64) return word.high >> (start - 64);
  return start == 0 ? word.low : word.low >> start | word.high << (64 - start);
}

Word bitsAt(u64 value, u32 start) {
  if (start >= 64) return {0, value << (start - 64)};
  return {value << start, start == 0 ? 0 : value >> (64 - start)};
}

bool matchChoice(const Pattern& choice, Word word, Match& found) {
  const size_t parts = found.parts.size();
  const Word known = found.known;
  for (const Pattern& alternative : choice.children) {
    if (match(alternative, word, found)) return true;
    found.parts.resize(parts);
    found.known = known;
  }
  return false;
}

bool matchPart(const Pattern& pattern, u64 value, Match& found) {
  const std::vector<Spelling>& spellings = pattern.spellings;
  if (!spellings.empty() && (value >= spellings.size() || !spellings[value].valid)) return false;
  found.parts.push_back({&pattern, value});
  return true;
}

/// Every family's zero register is the highest number that its field holds.
u8 registerNumber(const Part& part) {
  const u32 width = part.pattern->value.field.width();
  return static_cast<u8>(width != 0 && part.value == lowBits(width) ? kZeroRegister : part.value);
}

const std::vector<std::string>& wordsOf(const Part& part) {
  return part.pattern->spellings[part.value].words;
}

void appendWords(const Part& part, Words& words) {
  words.insert(words.end(), wordsOf(part).begin(), wordsOf(part).end());
}

Operand makeOperand(const Part& part, u64 nextAddress) {
  Operand operand{.kind = part.pattern->kind, .format = part.pattern->format};
  switch (operand.kind) {
    case OperandKind::Register:
    case OperandKind::UniformRegister: operand.number = registerNumber(part); break;
    case OperandKind::Predicate:
    case OperandKind::UniformPredicate:
    case OperandKind::Barrier:
    case OperandKind::Constant: operand.number = static_cast<u32>(part.value); break;
    case OperandKind::SpecialRegister:
    case OperandKind::Name: operand.name = wordsOf(part).at(0); break;
    case OperandKind::Integer:
      operand.value = static_cast<s64>(part.value);
      operand.isUnsigned = operand.value < 0 && !part.pattern->value.isSigned;
      break;
    case OperandKind::Target: operand.value = static_cast<s64>(nextAddress + part.value); break;
    case OperandKind::Float:
    case OperandKind::Set: operand.bits = part.value; break;
    case OperandKind::Memory: break;
  }
  return operand;
}

void decorate(const Part& part, Operand& operand) {
  switch (part.pattern->action) {
    case Action::Negated: operand.negated = part.value != 0; break;
    case Action::Absolute: operand.absolute = part.value != 0; break;
    case Action::Inverted: operand.inverted = part.value != 0; break;
    case Action::Reuse: operand.reuse = part.value != 0; break;
    case Action::Joined: operand.joined = part.value != 0; break;
    case Action::Spaced: operand.spaced = part.value != 0; break;
    case Action::Enclosed: operand.enclosed = part.value != 0; break;
    case Action::Bindless:
      operand.name = "cx";
      operand.number = registerNumber(part);
      break;
    case Action::Suffix: appendWords(part, operand.suffixes); break;
    case Action::Prefix: operand.name = wordsOf(part).at(0); break;
    case Action::Base: operand.base = registerNumber(part); break;
    case Action::Uniform: operand.uniform = registerNumber(part); break;
    case Action::Descriptor: operand.descriptor = registerNumber(part); break;
    case Action::Offset: operand.value = static_cast<s64>(part.value); break;
    default: break;
  }
}

}  // namespace

void Field::append(u32 start, u32 width) {
  runs_.push_back({start, width});
  mask_ = mask_ | bitsAt(lowBits(width), start);
  width_ += width;
}

u64 Field::read(Word word) const {
  u64 value = 0;
  u32 position = 0;
  for (const Run& run : runs_) {
    value |= (bitsFrom(word, run.start) & lowBits(run.width)) << position;
    position += run.width;
  }
  return value;
}

Word Field::place(u64 value) const {
  Word word;
  u32 position = 0;
  for (const Run& run : runs_) {
    word = word | bitsAt(value >> position & lowBits(run.width), run.start);
    position += run.width;
  }
  return word;
}

u64 Value::read(Word word) const {
  u64 value = field.read(word) ^ flip;
  if (isSigned && value >> (field.width() - 1) != 0) value |= ~lowBits(field.width());
  return (value << shift) + addend;
}

bool match(const Pattern& pattern, Word word, Match& found) {
  const u64 value = pattern.value.read(word);
  switch (pattern.action) {
    case Action::Sequence:
      return std::all_of(pattern.children.begin(), pattern.children.end(),
                         [&](const Pattern& child) { return match(child, word, found); });
    case Action::Choice: return matchChoice(pattern, word, found);
    case Action::NotEqual: return value != pattern.expected;
    case Action::PowerOfTwo: return std::has_single_bit(value);
    default: break;
  }
  found.known = found.known | pattern.value.field.mask();
  if (pattern.action == Action::Equal) return value == pattern.expected;
  return pattern.action == Action::Ignore || matchPart(pattern, value, found);
}

void build(const Match& found, u64 nextAddress, Instruction& instruction) {
  std::vector<Operand>& operands = instruction.operands;
  for (const Part& part : found.parts) {
    switch (part.pattern->action) {
      case Action::Guard: instruction.guard.number = static_cast<u32>(part.value); break;
      case Action::GuardInverted: instruction.guard.inverted = part.value != 0; break;
      case Action::GuardUniform: instruction.guard.uniform = part.value != 0; break;
      case Action::Modifier: appendWords(part, instruction.modifiers); break;
      case Action::Operand: operands.push_back(makeOperand(part, nextAddress)); break;
      default: decorate(part, operands.at(operands.size() - 1));
    }
  }
}

}  // namespace margay::sass::table
