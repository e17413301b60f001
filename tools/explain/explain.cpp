#include "tools/explain/explain.h"

#include <fmt/format.h>

#include "emulator/base/text.h"
#include "emulator/binary/cubin.h"
#include "emulator/sass/decode/printer.h"
#include "emulator/sass/listing/architecture.h"
#include "emulator/sass/listing/instruction_text.h"
#include "emulator/sass/lower/kernel_state.h"
#include "emulator/sass/translate/driver_bank.h"
#include "tools/explain/formula.h"
#include "tools/explain/glossary.h"
#include "tools/text/instruction_text.h"
#include "tools/text/printable.h"

namespace margay::tools::explain {
namespace {

using sass::OperandKind;

constexpr size_t kMaxLength = 8192;
/// One for each layout of bank 0.
constexpr u32 kBankLayouts[] = {20, 30, 50, 70, 90, 100};
constexpr u32 kNewest = 120;

[[noreturn]] void fail(const std::string& message) {
  throw CodeError(CodeError::Kind::Unsupported, message);
}

/// The lines below an instruction's formula, each once.
class Notes {
 public:
  void add(std::string_view term, std::string_view words) {
    const std::string line = fmt::format("  {:<14} {}\n", printable(term), printable(words));
    if (!words.empty() && text_.find(line) == text_.npos) text_ += line;
  }

  std::string finish(std::string_view instruction, std::string_view words, std::string formula) {
    if (const InstructionText parts(instruction); !parts.guard.empty()) {
      const std::string guard = fmt::format("{}{}", parts.inverted ? "!" : "", parts.guard);
      if (formula.find(';') != formula.npos) formula = "{ " + formula + " }";
      formula = fmt::format("if ({}) {}", guard, formula);
      add('@' + guard, fmt::format("Only in lanes where {} is {}", parts.guard, !parts.inverted));
    }
    return fmt::format("{}\n  {}.\n  {}\n{}", printable(instruction), words, printable(formula),
                       text_);
  }

 private:
  std::string text_;
};

Meaning require(const std::optional<Meaning>& meaning, const Glossary& glossary,
                std::string_view mnemonic) {
  if (meaning) return *meaning;
  fail(fmt::format("{} is not an instruction; is it {}?", quote(mnemonic),
                   glossary.nearest(mnemonic)));
}

std::vector<std::string> splitOperands(std::string_view text) {
  std::vector<std::string> operands(text.empty() ? 0 : 1);
  int depth = 0;
  for (const char c : text) {
    depth += c == '{' || c == '[' || c == '(' ? 1 : c == '}' || c == ']' || c == ')' ? -1 : 0;
    if (c == ',' && depth == 0) {
      operands.emplace_back();
    } else if (c != ' ' || !operands.back().empty()) {
      operands.back() += c;
    }
  }
  return operands;
}

std::string explainPtx(std::string_view text) {
  const Glossary& glossary = Glossary::of(Isa::Ptx);
  const InstructionText parts(text);
  Terms terms{split(parts.opcode, '.'), splitOperands(parts.operands)};
  terms.modifiers.erase(terms.modifiers.begin());
  const Meaning meaning = require(glossary.instruction(parts.mnemonic, terms.modifiers, false),
                                  glossary, parts.mnemonic);
  Notes notes;
  for (const std::string_view modifier : terms.modifiers) {
    const std::string words = glossary.modifier(parts.mnemonic, modifier);
    if (words.empty())
      fail(fmt::format("{} is not a known modifier of {}", quote(modifier), parts.mnemonic));
    notes.add(fmt::format(".{}", modifier), words);
  }
  for (const std::string& value : terms.values) notes.add(value, glossary.operand(value));
  const bool carries = std::ranges::count(terms.modifiers, "cc") != 0;
  return notes.finish(
      text, meaning.words,
      fillFormula(meaning.formula, terms) + (carries ? "; CC.CF = the carry out" : ""));
}

std::string slotName(u32 architecture, u32 bank, u32 offset, const Setting& setting) {
  const std::vector<Parameter>& parameters = setting.parameters;
  if (sass::DriverBank::isStackTop(architecture, bank, offset)) return "the top of the stack";
  if (bank == cubin::userBank(architecture))
    return fmt::format("byte {} of the __constant__ variables", offset);
  if (bank != ir::kParamBank) return "a constant or an address that the compiler put there";
  const u32 start = setting.parameterBase.value_or(sass::DriverBank::sizeFor(architecture));
  if (offset < start) {
    const std::string name = sass::DriverBank::nameOf(architecture, offset);
    return name.empty() ? "a field of the driver's" : name;
  }
  for (size_t index = 0; index < parameters.size(); ++index) {
    const u32 within = offset - start - parameters[index].offset;
    if (within < parameters[index].size)
      return fmt::format("parameter {}{}", index,
                         within != 0 ? fmt::format(", from byte {}", within) : "");
  }
  return fmt::format("byte {} of the kernel's parameters", offset - start);
}

class SassExplainer {
 public:
  SassExplainer(std::string_view text, const Setting& setting)
      : text_(text),
        setting_(setting),
        instruction_(sass::parseInstruction(text, setting.architecture.value_or(kNewest))),
        mnemonic_(instruction_.mnemonic) {
    terms_.modifiers = instruction_.modifiers;
  }

  std::string run() {
    const Meaning meaning = findMeaning();
    checkArchitecture();
    for (const std::string_view modifier : instruction_.modifiers) noteModifier(modifier);
    for (const sass::Operand& operand : instruction_.operands) addOperand(operand, meaning.widths);
    if (instruction_.has("X")) terms_.carry = carryIn();
    std::string formula = fillFormula(meaning.formula, terms_);
    if (setsFlags()) formula += "; CC = its flags, with the carry out in CC.C";
    if (const std::string out = carryOut(); !out.empty())
      formula += fmt::format("; {} = the carry out", out);
    if (mnemonic_ == "LOP3" && setsPredicate(0))
      formula += fmt::format("; {} = the result is not 0", terms_.predicates[0]);
    return notes_.finish(text_, meaning.words, formula);
  }

 private:
  bool setsPredicate(size_t index) const {
    const std::vector<sass::Operand>& operands = instruction_.operands;
    return index < operands.size() && sass::isPredicate(operands[index].kind) &&
           operands[index].number != sass::kTruePredicate;
  }

  bool setsFlags() const {
    return instruction_.has("CC") ||
           (!instruction_.operands.empty() && instruction_.operands[0].suffixes.has("CC"));
  }

  /// Without an architecture, the flags give the older families away.
  bool isOld() const {
    if (setting_.architecture) return *setting_.architecture < sass::kFirstVolta;
    const auto isPredicate = [](const sass::Operand& operand) {
      return sass::isPredicate(operand.kind);
    };
    return setsFlags() ||
           (instruction_.has("X") && std::ranges::none_of(instruction_.operands, isPredicate));
  }

  Meaning findMeaning() {
    for (const std::string_view ending : {"_32I", "32I"}) {
      if (!mnemonic_.ends_with(ending)) continue;
      mnemonic_.remove_suffix(ending.size());
      notes_.add(ending, "The instruction holds a whole 32-bit constant");
    }
    const auto find = [&](std::string_view name) {
      return glossary_.instruction(name, terms_.modifiers, isOld());
    };
    if (!find(mnemonic_) && mnemonic_.starts_with('U') && find(mnemonic_.substr(1))) {
      mnemonic_.remove_prefix(1);
      notes_.add("U", "Runs once for the whole warp, on uniform registers");
    }
    return require(find(mnemonic_), glossary_, instruction_.mnemonic);
  }

  void checkArchitecture() const {
    if (!setting_.architecture) return;
    sass::requireDecodable(*setting_.architecture);
    if (!sass::tableOf(*setting_.architecture).mnemonics().has(instruction_.mnemonic))
      fail(fmt::format("sm_{} has no instruction {}", *setting_.architecture,
                       instruction_.mnemonic));
  }

  bool isEncodable(std::string_view modifier) const {
    return std::ranges::any_of(sass::distinctArchitectures(), [&](u32 architecture) {
      return std::ranges::any_of(sass::tableOf(architecture).modifiers(instruction_.mnemonic),
                                 [&](std::string_view known) {
                                   return std::ranges::count(split(known, '.'), modifier) != 0;
                                 });
    });
  }

  void noteModifier(std::string_view modifier) {
    const std::string words = glossary_.modifier(mnemonic_, modifier);
    if (words.empty() && !isEncodable(modifier))
      fail(fmt::format("{} has no modifier {}", instruction_.mnemonic, quote(modifier)));
    notes_.add(fmt::format(".{}", modifier),
               words.empty() ? "The hardware has it, but its meaning is not known" : words);
  }

  /// How many registers an operand has, by its letter in the glossary.
  u32 widthOf(char letter) const {
    std::vector<std::string_view> types;
    std::ranges::copy_if(instruction_.modifiers, std::back_inserter(types),
                         [](std::string_view word) {
                           return word.ends_with("64") || word.ends_with("32") ||
                                  word.ends_with("16") || word.ends_with('8');
                         });
    const bool wideInteger = instruction_.has("S64") || instruction_.has("U64");
    switch (letter) {
      case '2': return 2;
      case 'f': return instruction_.has("F64") ? 2 : 1;
      case 'i': return wideInteger ? 2 : 1;
      case '<': return !types.empty() && types.front().ends_with("64") ? 2 : 1;
      case '>': return !types.empty() && types.back().ends_with("64") ? 2 : 1;
      case 's':
        return instruction_.has("256")                                            ? 8
               : instruction_.has("128")                                          ? 4
               : instruction_.has("64") || instruction_.has("F64") || wideInteger ? 2
                                                                                  : 1;
      default: return 1;
    }
  }

  /// Writes the first mention of a register in a text as all the registers that it stands for.
  void widen(std::string& text, std::string_view prefix, u32 number, u32 width,
             std::string_view role) {
    if (width == 1 || number == sass::kZeroRegister) return;
    const std::string first = fmt::format("{}{}", prefix, number);
    const std::string all =
        fmt::format("{}{}{}{}", first, width == 2 ? ":" : "..", prefix, number + width - 1);
    size_t at = text.rfind('[' + first);
    at = at != text.npos ? at + 1 : text.find(first);
    if (at != text.npos) text.replace(at, first.size(), all);
    notes_.add(all, fmt::format("One {}-bit {}, with its low word in {}", width * 32, role, first));
  }

  void addOperand(sass::Operand operand, std::string_view widths) {
    if (operand.reuse)
      notes_.add(".reuse", "Keeps the operand in a cache, with no effect on results");
    for (const std::string_view suffix : operand.suffixes)
      notes_.add(fmt::format(".{}", suffix), glossary_.modifier(mnemonic_, suffix));
    const bool wideBase =
        operand.suffixes.has("64") || (instruction_.has("E") && !operand.suffixes.has("U32") &&
                                       !(mnemonic_ == "LDGSTS" && terms_.values.empty()));
    if (operand.descriptor)
      notes_.add(fmt::format("desc[UR{}]", *operand.descriptor),
                 "The policy for the caches, which the driver gives");
    operand.reuse = false;
    operand.descriptor.reset();
    std::erase_if(operand.suffixes,
                  [](std::string_view word) { return word == "CC" || word == "64"; });
    std::string text = sass::print(operand);
    const std::string_view bare =
        std::string_view(text).substr(std::min(text.find_first_not_of("!-~"), text.size()));
    notes_.add(bare, glossary_.operand(bare));
    if (sass::isPredicate(operand.kind)) return terms_.predicates.push_back(text);
    if (joinHalves(operand, text)) return;
    const u32 width =
        terms_.values.size() < widths.size() ? widthOf(widths[terms_.values.size()]) : 1;
    if (sass::isRegister(operand.kind))
      widen(text, operand.kind == OperandKind::Register ? "R" : "UR", operand.number, width,
            "value");
    if (operand.kind == OperandKind::Memory && operand.base && wideBase)
      widen(text, "R", *operand.base, 2, "address");
    if (operand.kind == OperandKind::Constant && operand.name.empty()) noteSlots(operand, width);
    terms_.values.push_back(text);
  }

  /// A constant pair of 16-bit floats is written as two operands. Returns true for the second.
  bool joinHalves(const sass::Operand& operand, const std::string& text) {
    const bool half = operand.kind == OperandKind::Float && mnemonic_.starts_with('H');
    const bool second = half && afterHalf_;
    afterHalf_ = half && !second;
    if (second) terms_.values.back() = fmt::format("({}, {})", terms_.values.back(), text);
    return second;
  }

  void noteSlots(const sass::Operand& operand, u32 width) {
    sass::Operand word{.kind = operand.kind,
                       .number = operand.number,
                       .value = operand.value,
                       .base = operand.base,
                       .uniform = operand.uniform};
    for (u32 index = 0; index < width; ++index, word.value += sizeof(u32))
      noteSlot(word, sass::print(word));
  }

  void noteSlot(const sass::Operand& operand, std::string_view text) {
    const bool indexed =
        operand.base.value_or(sass::kZeroRegister) != sass::kZeroRegister || operand.uniform;
    const auto name = [&](u32 architecture) {
      return (indexed ? "at an index from " : "") +
             slotName(architecture, operand.number, static_cast<u32>(operand.value) & 0xffff,
                      setting_);
    };
    if (setting_.architecture) return notes_.add(text, name(*setting_.architecture));
    std::string previous;
    for (const u32 architecture : kBankLayouts) {
      if (isOld() && architecture >= sass::kFirstVolta) break;
      if (std::exchange(previous, name(architecture)) != name(architecture))
        notes_.add(std::exchange(text, ""), fmt::format("from sm_{}: {}", architecture, previous));
    }
  }

  std::string carryIn() const {
    if (isOld()) return " + CC.C";
    std::string text;
    for (size_t index = instruction_.operands.size();
         index-- > 1 && sass::isPredicate(instruction_.operands[index].kind);) {
      const sass::Operand& operand = instruction_.operands[index];
      if (operand.number != sass::kTruePredicate || !operand.inverted)
        text.insert(0, " + " + sass::print(operand));
    }
    return text;
  }

  std::string carryOut() const {
    if (!isAnyOf(mnemonic_, {"IADD", "IADD3", "IMAD", "LEA"}) || !setsPredicate(1)) return "";
    return terms_.predicates[0] + (setsPredicate(2) ? " + " + terms_.predicates[1] : "");
  }

  const Glossary& glossary_ = Glossary::of(Isa::Sass);
  const std::string_view text_;
  const Setting& setting_;
  const sass::Instruction instruction_;
  std::string_view mnemonic_;  ///< As the glossary has it.
  bool afterHalf_ = false;
  Terms terms_;
  Notes notes_;
};

std::string withoutComments(std::string_view text) {
  std::string plain(text.substr(0, text.find("//")));
  for (size_t at = plain.find("/*"); at != plain.npos; at = plain.find("/*", at))
    plain.erase(at, std::min(plain.find("*/", at), plain.size()) + 2 - at);
  std::ranges::replace(plain, '\t', ' ');
  std::string_view instruction = trim(std::string_view(plain).substr(0, plain.find(';')));
  take(instruction, "{");  // Maxwell's mark of two that issue together.
  return std::string(instruction);
}

}  // namespace

std::string explainInstruction(std::string_view text, const Setting& setting) {
  if (text.size() > kMaxLength)
    fail(fmt::format("an instruction may have {} characters", kMaxLength));
  const std::string plain = withoutComments(text);
  const std::string_view mnemonic = InstructionText(plain).mnemonic;
  if (mnemonic.empty()) fail(fmt::format("{} holds no instruction", quote(text)));
  return isUpper(mnemonic[0]) ? SassExplainer(plain, setting).run() : explainPtx(plain);
}

}  // namespace margay::tools::explain
