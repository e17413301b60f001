// Reads the terms of the table language: tests, formats and the parts of an instruction.
#include "emulator/sass/decode/table/compiler.h"

#include <stdexcept>

#include "emulator/base/numbers.h"

namespace margay::sass::table {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

struct Keyword {
  std::string_view word;
  Action action;
  OperandKind kind = OperandKind::Register;
  FloatFormat format = FloatFormat::F32;
};

constexpr Keyword kKeywords[] = {
    {"ignore", Action::Ignore},
    {"pow2", Action::PowerOfTwo},
    {"guard", Action::Guard},
    {"guardnot", Action::GuardInverted},
    {"guarduniform", Action::GuardUniform},
    {"R", Action::Operand, OperandKind::Register},
    {"UR", Action::Operand, OperandKind::UniformRegister},
    {"P", Action::Operand, OperandKind::Predicate},
    {"UP", Action::Operand, OperandKind::UniformPredicate},
    {"B", Action::Operand, OperandKind::Barrier},
    {"special", Action::Operand, OperandKind::SpecialRegister},
    {"int", Action::Operand, OperandKind::Integer},
    {"f16", Action::Operand, OperandKind::Float, FloatFormat::F16},
    {"bf16", Action::Operand, OperandKind::Float, FloatFormat::BF16},
    {"f32", Action::Operand, OperandKind::Float, FloatFormat::F32},
    {"f64", Action::Operand, OperandKind::Float, FloatFormat::F64},
    {"const", Action::Operand, OperandKind::Constant},
    {"mem", Action::Operand, OperandKind::Memory},
    {"target", Action::Operand, OperandKind::Target},
    {"name", Action::Operand, OperandKind::Name},
    {"set", Action::Operand, OperandKind::Set},
    {"neg", Action::Negated},
    {"abs", Action::Absolute},
    {"not", Action::Inverted},
    {"reuse", Action::Reuse},
    {"joined", Action::Joined},
    {"spaced", Action::Spaced},
    {"enclosed", Action::Enclosed},
    {"cx", Action::Bindless},
    {"suffix", Action::Suffix},
    {"prefix", Action::Prefix},
    {"base", Action::Base},
    {"uniform", Action::Uniform},
    {"desc", Action::Descriptor},
    {"offset", Action::Offset},
};

[[noreturn]] void fail(std::string_view problem, std::string_view text) {
  throw std::logic_error("SASS table: " + std::string(problem) + " '" + std::string(text) + "'");
}

/// Removes `marker` and all after it from the text, and returns what came after.
std::optional<std::string_view> takeAfter(std::string_view& text, std::string_view marker) {
  const size_t at = text.find(marker);
  if (at == kNowhere) return std::nullopt;
  const std::string_view rest = text.substr(at + marker.size());
  text = text.substr(0, at);
  return rest;
}

u64 number(std::string_view text) {
  const auto value = text.starts_with("0b") ? toNumber<u64>(text.substr(2), 2) : toUnsigned(text);
  if (!value) fail("bad number or unknown field", text);
  return *value;
}

bool isNever(const Pattern& pattern) {
  return pattern.action == Action::Choice && pattern.children.empty();
}

Pattern verdict(bool holds) { return {.action = holds ? Action::Sequence : Action::Choice}; }

bool isTest(std::string_view term) {
  const size_t mark = term.find_first_of("=<({@");
  return mark != kNowhere && (term[mark] == '=' || term[mark] == '<');
}

/// A format's body with $1, $2 and so on replaced.
std::string substitute(std::string_view body, const std::vector<std::string_view>& arguments) {
  std::string text;
  while (const auto rest = takeAfter(body, "$")) {
    const u64 index = number(rest->substr(0, 1)) - 1;
    if (index >= arguments.size()) fail("too few arguments for", body);
    text.append(body).append(arguments[index]);
    body = rest->substr(1);
  }
  return text.append(body);
}

/// An operand's name is one word, dots and all: SR_TID.X.
Spelling spelling(std::string_view text, const Pattern& part) {
  if (text == "?" || text == "-") return {.valid = text == "-"};
  if (part.action == Action::Operand) return {true, {std::string(text)}};
  const std::vector<std::string_view> words = split(text, '.');
  return {true, {words.begin(), words.end()}};
}

}  // namespace

std::optional<Key> Compiler::key(const Source::Line& encoding) const {
  Key key;
  std::string_view text = encoding.body;
  for (std::string_view next = takeTerm(text); isTest(next); next = takeTerm(text)) {
    const Pattern pattern = test(next);
    if (isNever(pattern)) return std::nullopt;
    if (pattern.action != Action::Equal) continue;
    key.mask = key.mask | pattern.value.field.mask();
    key.bits = key.bits | pattern.value.field.place(pattern.expected);
  }
  if (key.mask == Word{}) fail("no opcode opens the line of", encoding.name);
  return key;
}

Pattern Compiler::compile(const Source::Line& encoding) const {
  if (split(encoding.body, '|').size() > 1) fail("a choice needs brackets in", encoding.body);
  Pattern pattern;
  pattern.children.push_back(term("common"));
  pattern.children.push_back(whole(encoding.body));
  return pattern;
}

Pattern Compiler::whole(std::string_view text) const { return choice(text, ""); }

/// Alternatives that this architecture excludes are dropped.
Pattern Compiler::choice(std::string_view& text, std::string_view closer) const {
  Pattern result{.action = Action::Choice};
  Pattern sequence;
  for (;;) {
    const std::string_view next = takeTerm(text);
    if (next != "|" && next != closer) {
      if (next.empty() || next == ")") fail("unbalanced brackets before", text);
      sequence.children.push_back(next == "(" ? choice(text, ")") : term(next));
      continue;
    }
    if (std::none_of(sequence.children.begin(), sequence.children.end(), isNever)) {
      result.children.push_back(std::move(sequence));
    }
    sequence = {};
    if (next == closer) break;
  }
  if (result.children.size() == 1) return std::move(result.children.front());
  return result;
}

Pattern Compiler::term(std::string_view text) const {
  if (isTest(text)) return test(text);
  std::string_view name = text;
  const auto arguments = takeAfter(name, "(");
  const auto format = source_.formats.find(name);
  if (format == source_.formats.end()) return part(text);
  if (!arguments) return whole(format->second);
  return whole(substitute(format->second, split(arguments->substr(0, arguments->size() - 1), ',')));
}

Pattern Compiler::test(std::string_view text) const {
  if (text.starts_with("sm>=")) return verdict(architecture_ >= number(text.substr(4)));
  if (text.starts_with("sm<")) return verdict(architecture_ < number(text.substr(3)));
  if (text.starts_with("sm=")) return verdict(architecture_ == number(text.substr(3)));
  Pattern pattern{.action = Action::Equal};
  std::string_view field = text;
  pattern.expected = number(takeAfter(field, "=").value_or(text));
  if (takeAfter(field, "!")) pattern.action = Action::NotEqual;
  appendRuns(field, pattern.value.field);
  if (pattern.expected > lowBits(pattern.value.field.width())) fail("too wide a value in", text);
  return pattern;
}

Pattern Compiler::part(std::string_view text) const {
  Pattern pattern{.action = Action::Modifier};
  const auto bits = takeAfter(text, "@");
  const bool modifier = text.starts_with('.');
  const auto names = takeAfter(text, modifier ? "." : ":");
  if (!modifier) {
    const auto* keyword = std::find_if(std::begin(kKeywords), std::end(kKeywords),
                                       [&](const Keyword& k) { return k.word == text; });
    if (keyword == std::end(kKeywords)) fail("unknown term", text);
    pattern = {.action = keyword->action, .kind = keyword->kind, .format = keyword->format};
  }
  // With no bits, a name is the only one of its list, and a flag is set.
  pattern.value = bits ? value(*bits) : Value{.flip = names ? 0U : 1U};
  if (names) pattern.spellings = spellings(*names, pattern);
  return pattern;
}

Value Compiler::value(std::string_view text) const {
  if (text.starts_with('#')) return {.flip = number(text.substr(1))};
  Value result{.addend = takeAfter(text, "++") ? 1U : 0U};
  if (const auto shift = takeAfter(text, "<<")) result.shift = static_cast<u32>(number(*shift));
  if (const auto flip = takeAfter(text, "^")) result.flip = number(*flip);
  result.isSigned = text.starts_with('-');
  const bool inverted = text.starts_with('!');
  appendRuns(text.substr(result.isSigned || inverted ? 1 : 0), result.field);
  if (inverted) result.flip = lowBits(result.field.width());
  return result;
}

void Compiler::appendRuns(std::string_view text, Field& field) const {
  for (std::string_view run : split(text, '+')) {
    if (const auto declared = source_.fields.find(run); declared != source_.fields.end()) {
      std::string_view body = declared->second;
      appendRuns(takeTerm(body), field);
      continue;
    }
    const u64 width = number(takeAfter(run, ":").value_or("1"));
    const u64 start = number(run);
    if (width == 0 || start + width > 128 || field.width() + width > 64) fail("bad field", text);
    field.append(static_cast<u32>(start), static_cast<u32>(width));
  }
}

std::vector<Spelling> Compiler::spellings(std::string_view text, const Pattern& part) const {
  std::vector<std::string_view> entries;
  if (const auto declared = source_.names.find(text); declared != source_.names.end()) {
    std::string_view body = declared->second;
    for (auto entry = takeTerm(body); !entry.empty(); entry = takeTerm(body))
      entries.push_back(entry);
  } else if (text.starts_with('{')) {
    entries = split(text.substr(1, text.size() - 2), ',');
    for (std::string_view& entry : entries) entry = takeTerm(entry);
  } else if (text.empty() || (text.front() >= 'a' && text.front() <= 'z')) {
    fail("unknown names", text);
  } else if (part.value.field.width() == 0) {
    entries = {text};
  } else {
    entries = {"-", text};
  }

  std::vector<Spelling> result;
  for (std::string_view entry : entries) {
    if (const auto named = takeAfter(entry, "=")) {
      if (number(entry) < result.size()) fail("names out of order in", text);
      result.resize(number(entry));
      entry = *named;
    }
    result.push_back(spelling(entry, part));
  }
  return result;
}

}  // namespace margay::sass::table
