#include "emulator/sass/listing/instruction_text.h"

#include <fmt/core.h>

#include "emulator/base/code_error.h"
#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/sass/listing/early_spelling.h"
#include "emulator/semantics/float_format.h"

namespace margay::sass {
namespace {

constexpr size_t kMaxOperands = 16;
constexpr size_t kMaxWords = 24;

struct RegisterFile {
  std::string_view prefix;
  OperandKind kind;
  u32 count;
  std::string_view constant;  ///< The name of the one that cannot be written.
  u32 constantNumber = 0;
};

constexpr RegisterFile kRegisterFiles[] = {
    {"R", OperandKind::Register, kZeroRegister, "RZ", kZeroRegister},
    {"UR", OperandKind::UniformRegister, kZeroRegister, "URZ", kZeroRegister},
    {"P", OperandKind::Predicate, kTruePredicate, "PT", kTruePredicate},
    {"P", OperandKind::Predicate, kTruePredicate, "pt", kTruePredicate},
    {"UP", OperandKind::UniformPredicate, kTruePredicate, "UPT", kTruePredicate},
    {"B", OperandKind::Barrier, 16, ""},
};

[[noreturn]] void fail(const std::string& message) {
  throw CodeError(CodeError::Kind::BadImage, message);
}

std::optional<Operand> toRegister(std::string_view word) {
  for (const RegisterFile& file : kRegisterFiles) {
    if (!word.empty() && word == file.constant)
      return Operand{.kind = file.kind, .number = file.constantNumber};
    if (!word.starts_with(file.prefix)) continue;
    const std::optional<u64> number = toNumber<u64>(word.substr(file.prefix.size()));
    if (!number) continue;
    if (*number >= file.count)
      fail(fmt::format("there is no {}; the last is {}{}", word, file.prefix, file.count - 1));
    return Operand{.kind = file.kind, .number = static_cast<u32>(*number)};
  }
  return std::nullopt;
}

std::optional<FloatFormat> toFormat(std::string_view modifier) {
  if (modifier.starts_with("BF16")) return FloatFormat::BF16;
  if (modifier == "F16" || modifier == "F16_V2") return FloatFormat::F16;
  if (modifier == "F32") return FloatFormat::F32;
  if (modifier == "F64" || modifier.ends_with("64H")) return FloatFormat::F64;
  return std::nullopt;
}

/// The format of an instruction's immediates, if they are floats.
std::optional<FloatFormat> immediateFormat(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  if (isAnyOf(name, {"DADD", "DCHK", "DFMA", "DMNMX", "DMUL", "DSET", "DSETP"}))
    return FloatFormat::F64;
  if (name == "VHMNMX" || (name.starts_with('H') && name.find('2') != std::string_view::npos))
    return instruction.has("BF16_V2") ? FloatFormat::BF16 : FloatFormat::F16;
  const bool convertsOrApproximates =
      isAnyOf(name, {"F2F", "F2I", "FRND", "MUFU", "UF2F", "UF2I", "UFRND"});
  if (convertsOrApproximates) {
    // The source's type is the last that is printed.
    for (auto word = instruction.modifiers.rbegin(); word != instruction.modifiers.rend(); ++word) {
      if (const std::optional<FloatFormat> format = toFormat(*word)) return format;
    }
  }
  const bool single =
      convertsOrApproximates || name == "RRO" || name.starts_with("UF") || name.starts_with('F');
  if (!single || isAnyOf(name, {"FLO", "UFLO", "FENCE"})) return std::nullopt;
  return FloatFormat::F32;
}

semantics::FloatFormat layoutOf(FloatFormat format) {
  constexpr semantics::FloatFormat kLayouts[] = {semantics::kF16, semantics::kBF16, semantics::kF32,
                                                 semantics::kF64};
  return kLayouts[static_cast<size_t>(format)];
}

/// Whether a number among its operands, unless it follows a register, is an address in the code.
bool takesTarget(const Instruction& instruction) {
  return isAnyOf(instruction.mnemonic,
                 {"BRA", "BSSY", "CAL", "CALL", "LEPC", "PBK", "PCNT", "PEXIT", "PLONGJMP", "PRET",
                  "RET", "SSY", "ULEPC", "WARPSYNC"});
}

class Parser {
 public:
  Parser(std::string_view text, const LabelResolver& labels) : rest_(trim(text)), labels_(labels) {}

  Instruction instruction() {
    Instruction result;
    if (take(rest_, "@")) result.guard = guard();
    rest_ = trim(rest_);
    result.mnemonic = word("an instruction");
    result.modifiers = dottedWords();
    format_ = immediateFormat(result);
    negatesImmediates_ = result.mnemonic.starts_with("VADD");
    for (bool joined = false; !atEnd(); joined = !take(rest_, ",")) {
      if (result.operands.size() == kMaxOperands)
        fail(fmt::format("more than {} operands", kMaxOperands));
      result.operands.push_back(operand());
      result.operands.back().joined = joined;
      if (joined && !mayBeJoined(result)) fail("a comma is missing between its operands");
      if (trim(rest_) == ",") fail("an operand is missing after the last comma");
    }
    if (takesTarget(result) && !result.operands.empty()) makeTarget(result);
    return result;
  }

  Operand loneOperand() {
    Operand result = operand();
    if (!atEnd()) expected("nothing more");
    return result;
  }

 private:
  static bool mayBeJoined(const Instruction& instruction) {
    return isAnyOf(instruction.mnemonic, {"BRX", "BRXU", "CALL", "JMX", "JMXU", "RET"});
  }

  static void makeTarget(Instruction& instruction) {
    Operand& last = instruction.operands.back();
    const bool isMask = instruction.mnemonic == "WARPSYNC" && !instruction.has("COLLECTIVE");
    if (last.kind == OperandKind::Integer && !isMask && !instruction.has("ABS"))
      last.kind = OperandKind::Target;
  }

  bool atEnd() { return (rest_ = trim(rest_)).empty(); }

  [[noreturn]] void expected(std::string_view what) const {
    fail(rest_.empty() ? fmt::format("expected {} at the end", what)
                       : fmt::format("expected {} at {}", what, quote(rest_)));
  }

  void expect(std::string_view token) {
    if (!take(rest_, token)) expected(quote(token));
  }

  std::string_view word(std::string_view what) {
    const std::string_view taken = takeWhile(rest_, isWordChar);
    if (taken.empty()) expected(what);
    return taken;
  }

  Words dottedWords() {
    Words words;
    while (rest_.starts_with('.')) {
      rest_.remove_prefix(1);
      words.push_back(word("a word after the dot"));
      if (words.size() > kMaxWords) fail(fmt::format("more than {} modifiers", kMaxWords));
    }
    return words;
  }

  Guard guard() {
    const bool inverted = take(rest_, "!");
    const std::string_view name = word("a predicate");
    const std::optional<Operand> predicate = toRegister(name);
    const bool uniform = predicate && predicate->kind == OperandKind::UniformPredicate;
    if (!uniform && !(predicate && predicate->kind == OperandKind::Predicate))
      fail(fmt::format("{} is no predicate; a guard looks like @P0 or @!P0", quote(name)));
    return {predicate->number, inverted, uniform};
  }

  Operand operand() {
    const bool minus = take(rest_, "-");
    if (!minus) take(rest_, "+");
    const bool inverted = take(rest_, "!") || take(rest_, "~");
    const bool absolute = take(rest_, "|");
    const bool signsNumber = minus && !inverted && !absolute && !negatesImmediates_;
    std::optional<Operand> literal = number(signsNumber);
    Operand result = literal ? std::move(*literal) : nonNumber();
    result.negated = minus && !(literal && signsNumber);
    result.inverted = inverted;
    result.absolute = absolute;
    if (result.kind == OperandKind::Float) rest_ = trim(rest_);  // As in `+QNAN .NEG`.
    addSuffixes(result);
    if (absolute) {
      result.enclosed = !result.suffixes.empty();
      expect("|");
      addSuffixes(result);
    }
    return result;
  }

  void addSuffixes(Operand& operand) {
    for (const std::string_view suffix : dottedWords()) {
      operand.enclosed |= suffix == "reuse" && !operand.suffixes.empty();
      if (suffix == "reuse")
        operand.reuse = true;
      else
        operand.suffixes.push_back(suffix);
    }
  }

  std::optional<Operand> number(bool negative) {
    std::string_view after = rest_;
    const std::string_view token = takeWhile(after, isWordChar);
    if (after.starts_with('@')) fail("it holds a symbol's address, which only the cubin can give");
    if (isAnyOf(token, {"INF", "QNAN", "SNAN"})) {
      rest_ = after;
      return nonFinite(token, negative);
    }
    if (token.empty() || !isDigit(token.front())) return std::nullopt;
    const std::optional<u64> whole = toUnsigned(token);
    const bool hasFraction = after.size() > 1 && after[0] == '.' && isDigit(after[1]);
    const bool isDecimal = token.size() < 2 || toUpper(token[1]) != 'X';
    if (isDecimal && (format_ || !whole || hasFraction)) return decimal(negative);
    if (!whole) expected("a number of at most 64 bits");
    rest_ = after;
    return Operand{.kind = OperandKind::Integer,
                   .isUnsigned = !negative && static_cast<s64>(*whole) < 0,
                   .value = static_cast<s64>(negative ? 0 - *whole : *whole)};
  }

  Operand nonFinite(std::string_view name, bool negative) const {
    const FloatFormat format = format_.value_or(FloatFormat::F32);
    const semantics::FloatFormat layout = layoutOf(format);
    const u64 fraction = name == "INF" ? 0 : layout.quietBit() >> (name == "QNAN" ? 0 : 1);
    return {.kind = OperandKind::Float,
            .format = format,
            .bits = layout.sign(negative) | layout.infinity() | fraction};
  }

  /// Empty for a name that starts with a digit, such as 2D.
  std::optional<Operand> decimal(bool negative) {
    std::string_view after = rest_;
    const std::optional<double> value = takeNumber<double>(after);
    // The dot of 5.NEG starts a suffix.
    if (value && after.data()[-1] == '.' && !after.empty() && isUpper(after.front()))
      after = rest_.substr(rest_.size() - after.size() - 1);
    if (after.starts_with('D')) return std::nullopt;
    if (!value || (!after.empty() && isWordChar(after.front()))) expected("a number");
    rest_ = after;
    const FloatFormat format = format_.value_or(FloatFormat::F32);
    return Operand{.kind = OperandKind::Float,
                   .format = format,
                   .bits = semantics::fromDouble(layoutOf(format), negative ? -*value : *value)};
  }

  Operand nonNumber() {
    if (take(rest_, "{")) return set();
    if (take(rest_, "`(")) {
      Operand result = label();
      expect(")");
      return result;
    }
    if (rest_.starts_with('.') || rest_.starts_with('$')) return label();
    if (rest_.starts_with('[')) return bracketed({});
    if (rest_.starts_with("SR")) return specialRegister();
    for (const std::string_view state :
         {"Rpc.", "THREAD_STATE_ENUM.", "TRAP_RETURN_PC.", "ATEXIT_PC."}) {
      if (rest_.starts_with(state)) return named(takeWhile(rest_, isOpcodeChar));
    }
    const std::string_view name = word("an operand");
    if (trim(rest_).starts_with('[') && isLower(name.front())) return bracketed(name);
    if (std::optional<Operand> reg = toRegister(name)) return std::move(*reg);
    return named(name);
  }

  Operand specialRegister() {
    return {.kind = OperandKind::SpecialRegister, .name = takeWhile(rest_, isOpcodeChar)};
  }

  Operand label() {
    const std::string_view name = takeWhile(rest_, isLabelChar);
    if (name.empty()) expected("a label");
    return named(name);
  }

  Operand named(std::string_view name) const {
    if (const std::optional<u64> address = labels_ ? labels_(name) : std::nullopt)
      return {.kind = OperandKind::Target, .value = static_cast<s64>(*address)};
    return {.kind = OperandKind::Name, .name = name};
  }

  Operand set() {
    Operand result{.kind = OperandKind::Set};
    while (!take(rest_, "}")) {
      const std::optional<u64> member = toUnsigned(takeWhile(rest_, isDigit));
      if (!member || *member >= 64) expected("a small number or '}'");
      result.bits |= u64{1} << *member;
      take(rest_, ",");
    }
    return result;
  }

  /// [address], c[bank][address], desc[UR4][address] and the like.
  Operand bracketed(std::string_view name) {
    const bool early = rest_.starts_with(' ');
    const Operand first = address();
    if (!trim(rest_).starts_with('[')) {
      if (name == "c") fail("a constant needs a bank and an offset, as in c[0x0][0x20]");
      Operand result = first;
      result.name = name;
      return result;
    }
    const bool spaced = !early && rest_.starts_with(' ');
    Operand result = address();
    result.spaced = spaced;
    if (name != "c" && name != "desc") result.name = name;
    if (first.base || first.uniform.has_value() == (name == "c") || first.value < 0 ||
        first.value > 0xff) {
      fail(fmt::format("the first bracket after {} is wrong", quote(name)));
    }
    if (name == "c" || name == "cx") {
      result.kind = OperandKind::Constant;
      result.number = first.uniform ? *first.uniform : static_cast<u32>(first.value);
    } else {
      result.descriptor = first.uniform;
    }
    return result;
  }

  Operand address() {
    Operand result{.kind = OperandKind::Memory};
    expect("[");
    do {
      const bool negative = take(rest_, "-");
      const std::string_view token = word("a register or an offset");
      if (const std::optional<u64> offset = toUnsigned(token)) {
        result.value =
            static_cast<s64>(static_cast<u64>(result.value) + (negative ? 0 - *offset : *offset));
      } else {
        addRegister(result, token, negative);
      }
    } while (take(rest_, "+") || trim(rest_).starts_with('-'));
    if (!trim(rest_).starts_with(']')) expected("']'");
    rest_ = trim(rest_).substr(1);
    return result;
  }

  void addRegister(Operand& address, std::string_view name, bool negative) {
    const std::optional<Operand> reg = toRegister(name);
    const bool uniform = reg && reg->kind == OperandKind::UniformRegister;
    std::optional<u8>& slot = uniform ? address.uniform : address.base;
    if (negative || slot || !(uniform || (reg && reg->kind == OperandKind::Register)))
      fail(fmt::format("{} cannot be part of this address", quote(name)));
    slot = static_cast<u8>(reg->number);
    addSuffixes(address);
  }

  std::string_view rest_;
  const LabelResolver& labels_;
  std::optional<FloatFormat> format_;
  bool negatesImmediates_ = false;  ///< A minus is an operator, and not the sign of a number.
};

}  // namespace

Instruction parseInstruction(std::string_view text, u32 architecture, const LabelResolver& labels) {
  Instruction instruction = Parser(text, labels).instruction();
  respell(instruction, architecture, immediateFormat(instruction));
  return instruction;
}

Operand parseOperand(std::string_view text) { return Parser(text, {}).loneOperand(); }

}  // namespace margay::sass
