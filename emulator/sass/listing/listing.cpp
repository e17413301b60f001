#include "emulator/sass/listing/listing.h"

#include <fmt/core.h>

#include <set>

#include "emulator/base/code_error.h"
#include "emulator/base/text.h"
#include "emulator/sass/decode/pre_volta/decoder.h"
#include "emulator/sass/listing/architecture.h"
#include "emulator/sass/listing/data_sections.h"
#include "emulator/sass/listing/listed_line.h"

namespace margay::sass {
namespace {

using Kind = Statement::Kind;

bool isInstruction(const Statement& statement) { return statement.kind == Kind::Instruction; }
bool isCode(const Statement& statement) {
  return isInstruction(statement) || statement.kind == Kind::Word;
}

/// The name of the function that a heading starts; empty for one that starts something else.
std::optional<std::string_view> headingOf(const Statement& statement) {
  std::string_view rest = statement.text;
  if (statement.kind == Kind::Prose) {
    if (take(rest, "Function") && take(rest, ":")) return rest;
    if (take(rest, "code for sm_") || take(rest, "Fatbin ")) return "";
  }
  if (const std::optional<std::string_view> section = sectionOf(statement))
    return section->starts_with(".text.") ? section->substr(6) : "";
  return std::nullopt;
}

u64 bytesOf(u32 architecture) { return pre_volta::supports(architecture) ? 8 : 16; }

bool isSchedulingSlot(u32 architecture, u64 address) {
  return pre_volta::supports(architecture) && pre_volta::isSchedulingSlot(architecture, address);
}

/// Lines of text, each with the words that belong to it, which may have stood on the next line.
std::vector<Statement> joinWords(std::span<const Statement> statements, u32 architecture) {
  std::vector<Statement> lines;
  const size_t wordsEach = bytesOf(architecture) / 8;
  for (const Statement& statement : statements) {
    if (isInstruction(statement) || statement.kind == Kind::Label) lines.push_back(statement);
    if (statement.kind != Kind::Word || lines.empty() || !isInstruction(lines.back())) continue;
    Statement& last = lines.back();
    if (last.words.size() < wordsEach && (last.wordIsLate || !last.words.empty()))
      last.words.push_back(statement.words.front());
  }
  return lines;
}

/// For a listing that is nothing but words.
std::vector<Statement> groupWords(std::span<const Statement> statements, u32 architecture) {
  std::vector<Statement> lines;
  u64 address = 0;
  for (const Statement& statement : statements) {
    for (const u64 word : statement.words) {
      if (!isSchedulingSlot(architecture, address)) {
        if (address % bytesOf(architecture) == 0)
          lines.push_back({.kind = Kind::Instruction, .line = statement.line, .address = address});
        lines.back().words.push_back(word);
      }
      address += 8;
    }
  }
  return lines;
}

class FunctionReader {
 public:
  FunctionReader(const Listing::Function& function, u32 architecture)
      : lines_(std::any_of(function.statements.begin(), function.statements.end(), isInstruction)
                   ? joinWords(function.statements, architecture)
                   : groupWords(function.statements, architecture)),
        architecture_(architecture) {
    placeLines();
  }

  const Labels& labels() const { return labels_; }

  ListedFunction read() const {
    ListedFunction result{.architecture = architecture_};
    const LineReader reader(architecture_, lines_, labels_);
    for (const Statement& line : lines_) {
      if (!isInstruction(line)) continue;
      result.code.push_back(reader.read(line, addresses_[result.code.size()], result.notes));
    }
    return result;
  }

 private:
  /// Lines keep their printed addresses, to which branches refer, whatever was moved or added.
  void placeLines() {
    const bool printed = std::any_of(lines_.begin(), lines_.end(),
                                     [](const Statement& line) { return line.address; });
    std::set<u64> taken;
    std::vector<const Statement*> waiting;
    u64 end = 0;
    for (const Statement& line : lines_) {
      if (line.kind == Kind::Label) {
        waiting.push_back(&line);
        continue;
      }
      if (addresses_.size() == kMaxListedInstructions)
        failAt(line.line, fmt::format("a function may have {} instructions", addresses_.size()));
      if (line.address >= kFirstAddedAddress) failAt(line.line, "its address is too large");
      const bool keeps = line.address && taken.insert(*line.address).second;
      const u64 address = keeps     ? *line.address
                          : printed ? kFirstAddedAddress + addresses_.size() * 16
                                    : end + (isSchedulingSlot(architecture_, end) ? 8 : 0);
      if (address < kFirstAddedAddress) end = std::max(end, address + bytesOf(architecture_));
      addresses_.push_back(address);
      define(waiting, address);
    }
    define(waiting, end);
  }

  /// A word with a colon may also be prose, so one that comes twice is an error only if it is used.
  void define(std::vector<const Statement*>& labels, u64 address) {
    for (const Statement* label : labels) {
      const auto [entry, added] = labels_.try_emplace(label->text, address);
      if (!added) entry->second.reset();
    }
    labels.clear();
  }

  std::vector<Statement> lines_;  ///< Labels and instructions.
  u32 architecture_;
  std::vector<u64> addresses_;  ///< Of each instruction.
  Labels labels_;
};

u32 chooseArchitecture(const Listing::Function& function, std::optional<u32> given) {
  if (const std::optional<u32> known = function.architecture ? function.architecture : given) {
    requireDecodable(*known);
    return *known;
  }
  return guessArchitecture(
      [&](u32 candidate) { return FunctionReader(function, candidate).read(); });
}

}  // namespace

Listing::Listing(std::string_view text) : text_(cleanText(text)) {
  statements_ = splitStatements(text_);
  Function current{.statements = statements_};
  bool hasCode = false, inPtx = false;
  const auto close = [&](const Statement* end) {
    current.statements = {current.statements.data(), end};
    if (std::exchange(hasCode, false)) functions_.push_back(current);
    current.statements = {end, end};
  };
  for (const Statement& statement : statements_) {
    if (const std::optional<std::string_view> name = headingOf(statement)) {
      close(&statement);
      current.name = *name;
      inPtx = statement.text.starts_with("Fatbin ptx");
    }
    if (const std::optional<u32> architecture = architectureIn(statement)) {
      if (hasCode && current.architecture && current.architecture != architecture)
        close(&statement);
      current.architecture = architecture;
    }
    hasCode |= isCode(statement) && !inPtx;
  }
  close(statements_.data() + statements_.size());
  if (functions_.empty()) {
    throw CodeError(CodeError::Kind::BadImage,
                    "it holds no instructions, and is neither PTX nor a cubin\n"
                    "  A listing has lines such as: IADD R0, R1, R2;");
  }
}

ListedFunction Listing::read(const Function& function, std::optional<u32> architecture) const {
  const FunctionReader reader(function, chooseArchitecture(function, architecture));
  ListedFunction result = reader.read();
  result.banks = readBanks(statements_, function.name, reader.labels());
  if (architecture && architecture != result.architecture) {
    result.notes.push_back(fmt::format("its heading says sm_{}, so it is not read as sm_{}",
                                       result.architecture, *architecture));
  }
  return result;
}

}  // namespace margay::sass
