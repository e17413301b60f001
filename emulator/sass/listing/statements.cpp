#include "emulator/sass/listing/statements.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/base/code_error.h"
#include "emulator/base/edit_distance.h"
#include "emulator/base/numbers.h"
#include "emulator/base/plain_text.h"
#include "emulator/base/text.h"
#include "emulator/sass/listing/spelling.h"

namespace margay::sass {
namespace {

using Kind = Statement::Kind;

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kWordDigits = 16;
constexpr size_t kMinAddressDigits = 4, kMaxAddressDigits = 8;

struct Replacement {
  std::string_view from, to;
};

constexpr Replacement kReplacements[] = {
    {"\u2028", "\n"}, {"\t", " "},      {"\f", " "},     {"\v", " "},     {"\x1a", ""},
    {"\ufeff", ""},   {"\u200b", ""},   {"\u200e", ""},  {"\u2060", ""},  {"\u00ad", ""},
    {"\u00a0", " "},  {"\u2002", " "},  {"\u2003", " "}, {"\u2007", " "}, {"\u2009", " "},
    {"\u202f", " "},  {"\u3000", " "},  {"\xa0", " "},   {"&nbsp;", " "}, {"\u2010", "-"},
    {"\u2011", "-"},  {"\u2013", "-"},  {"\u2212", "-"}, {"\u00d7", "x"}, {"\u2026", "..."},
    {"\u201c", "\""}, {"\u201d", "\""},
};

std::optional<u64> toWord(std::string_view token) {
  return token.starts_with("0x") && token.size() == 2 + kWordDigits ? toUnsigned(token)
                                                                    : std::nullopt;
}

std::optional<u64> toAddress(std::string_view comment) {
  const bool fits = comment.size() >= kMinAddressDigits && comment.size() <= kMaxAddressDigits;
  return fits ? toNumber<u64>(comment, 16) : std::nullopt;
}

bool isRegisterName(std::string_view word) {
  if (!word.empty() && toUpper(word.front()) == 'U') word.remove_prefix(1);
  if (word.size() < 2 || !isAnyOf(std::string(1, toUpper(word.front())), {"R", "P", "B"}))
    return false;
  return isAnyOf(word.substr(1), {"Z", "T", "z", "t"}) || toNumber<u64>(word.substr(1));
}

bool startsWithOperand(std::string_view text) {
  text = trim(text);
  while (take(text, "-") || take(text, "!") || take(text, "|")) continue;
  for (const std::string_view start : {"[", "`(", "0x", "c[", "c [", "desc[", "CC", "SB", ".L"}) {
    if (text.starts_with(start)) return true;
  }
  return isRegisterName(takeWhile(text, isWordChar));
}

/// Whether two words follow each other with only spaces between, as operands never do.
bool readsAsSentence(std::string_view text) {
  for (size_t space = text.find(' '); space != kNowhere; space = text.find(' ', space + 1)) {
    const bool between = space > 0 && space + 2 < text.size() && isWordChar(text[space - 1]);
    if (between && isLower(text[space + 1]) && isLower(text[space + 2])) return true;
  }
  return false;
}

bool isCapitals(std::string_view word) {
  return word.size() > 1 && isUpper(word.front()) &&
         std::none_of(word.begin(), word.end(), isLower);
}

/// `closed` says that a semicolon follows.
bool looksLikeInstruction(std::string_view text, bool closed) {
  if (take(text, "@")) return startsWithOperand(text) || closed;
  std::string_view operands = text;
  const std::string_view opcode = takeWhile(operands, isOpcodeChar);
  operands = trim(operands);
  const std::string_view name = opcode.substr(0, opcode.find('.'));
  if (operands.empty()) {
    for (const std::string_view bare : {"EXIT", "RET", "BRK", "SYNC", "CONT", "NOP", "MEMBAR"}) {
      if (editDistance(name, bare) <= (closed || isCapitals(name) ? 1 : 0)) return true;
    }
    return isCapitals(name) && (closed || isMnemonic(name));
  }
  const bool sentence = readsAsSentence(operands);
  const bool isList = operands.substr(0, operands.find(' ')).find(',') != kNowhere;
  if (isCapitals(name)) {
    if (startsWithOperand(operands)) return closed || isList || !sentence;
    return !sentence && (closed || isMnemonic(name));
  }
  if (!name.empty() && !sentence && startsWithOperand(operands)) {
    std::string capitals(name);
    std::ranges::transform(capitals, capitals.begin(), toUpper);
    return closed || isMnemonic(capitals) || (isList && !operands.ends_with(':'));
  }
  // Something stands in front of an instruction.
  for (size_t space = text.find(' '); closed && space != kNowhere;
       space = text.find(' ', space + 1)) {
    std::string_view tail = text.substr(space + 1);
    if (isCapitals(takeWhile(tail, isOpcodeChar)) && startsWithOperand(tail))
      return !readsAsSentence(tail);
  }
  return false;
}

class Splitter {
 public:
  explicit Splitter(std::string& text) : text_(text) {}

  std::vector<Statement> run() {
    for (size_t start = 0; start < text_.size();) {
      const size_t end = std::min(text_.find('\n', start), text_.size());
      ++line_;
      if (end - start > kMaxLineBytes)
        failAt(line_, fmt::format("it is longer than {} bytes", kMaxLineBytes));
      blankComments({text_.data() + start, end - start});
      splitLine({text_.data() + start, end - start});
      start = end + 1;
    }
    if (commentLine_) failAt(*commentLine_, "this comment is never closed");
    return std::move(statements_);
  }

 private:
  /// Leaves the comments that hold an address or a word.
  void blankComments(std::span<char> line) {
    const std::string_view view(line.data(), line.size());
    for (size_t at = 0; at < line.size();) {
      const std::string_view rest = view.substr(at);
      size_t length = 1;
      bool blank = true;
      if (commentLine_ || rest.starts_with("/*")) {
        const size_t close = rest.find("*/", commentLine_ ? 0 : 2);
        length = close == kNowhere ? rest.size() : close + 2;
        if (close == kNowhere) {
          // After other text it is more likely a path, such as build/*.cubin.
          if (!commentLine_ && (at == 0 || view[at - 1] == ' ')) commentLine_ = line_;
        } else {
          blank = commentLine_ || !isData(trim(rest.substr(2, close - 2)));
          commentLine_.reset();
        }
      } else if (rest.starts_with("//") || rest.starts_with('#')) {
        length = rest.size();
      } else {
        blank = false;
      }
      if (blank) std::fill_n(line.data() + at, length, ' ');
      at += length;
    }
  }

  static bool isData(std::string_view comment) { return toAddress(comment) || toWord(comment); }

  void splitLine(std::string_view rest) {
    pending_ = {};
    afterText_ = false;
    skipMargin(rest);
    while (!(rest = trim(rest)).empty()) {
      const size_t close = rest.starts_with("/*") ? rest.find("*/", 2) : kNowhere;
      if (close != kNowhere) {
        addComment(trim(rest.substr(2, close - 2)));
        rest.remove_prefix(close + 2);
      } else if (!takeLabel(rest) && !takeWord(rest)) {
        takeText(rest);
      }
    }
    flushWords();
  }

  /// Quotation marks of mail, line numbers, an address as debuggers print it, and maxas's codes.
  void skipMargin(std::string_view& rest) {
    while (take(rest, ">")) continue;
    rest = trim(rest);
    const std::string_view token = rest.substr(0, rest.find(' '));
    const std::string_view number = token.substr(0, token.find_last_not_of(":.|") + 1);
    const bool isAddress = number.starts_with("0x") && !toWord(number) && toUnsigned(number);
    const bool isControl = std::count(token.begin(), token.end(), ':') >= 4;
    if (token.size() == rest.size() || !(isAddress || isControl || toNumber<u64>(number))) return;
    if (isAddress) pending_.address = toUnsigned(number);
    rest.remove_prefix(token.size());
  }

  void addComment(std::string_view comment) {
    if (const std::optional<u64> word = toWord(comment)) return addWord(*word);
    flushWords();
    pending_.address = toAddress(comment);
    afterText_ = false;
  }

  void addWord(u64 word) { (afterText_ ? statements_.back() : pending_).words.push_back(word); }

  /// For words that no text followed.
  void flushWords() {
    Statement statement = std::exchange(pending_, {});
    if (statement.words.empty()) return;
    statement.kind = statement.address ? Kind::Instruction : Kind::Word;
    statement.line = line_;
    statements_.push_back(std::move(statement));
  }

  bool takeWord(std::string_view& rest) {
    std::string_view after = rest;
    const std::optional<u64> word = toWord(takeWhile(after, isWordChar));
    if (!word) return false;
    addWord(*word);
    take(after, ",");
    rest = after;
    return true;
  }

  bool takeLabel(std::string_view& rest) {
    std::string_view after = rest;
    const std::string_view name = takeWhile(after, isLabelChar);
    if (name.empty() || name == "Function" || afterText_ || !after.starts_with(':')) return false;
    statements_.push_back({.kind = Kind::Label, .line = line_, .text = name});
    rest = after.substr(1);
    return true;
  }

  void takeText(std::string_view& rest) {
    size_t end = 1;
    while (end < rest.size() && rest[end] != ';' && !rest.substr(end).starts_with("/*")) ++end;
    std::string_view text = rest.substr(0, rest.starts_with(';') ? 0 : end);
    rest.remove_prefix(text.size());
    const bool closed = take(rest, ";");
    Statement statement = pending_;
    statement.line = line_;
    statement.text = unwrap(text, statement);
    if (statement.text.empty()) return;
    const bool isDirective =
        statement.text.size() > 1 && statement.text[0] == '.' && isLower(statement.text[1]);
    const bool isElision = statement.text.find_first_not_of(". ") == kNowhere;
    if (isDirective) {
      statement.kind = Kind::Directive;
    } else if (!isElision &&
               (statement.address || !statement.words.empty() || rest.starts_with("/* 0x") ||
                looksLikeInstruction(statement.text, closed))) {
      statement.kind = Kind::Instruction;
    } else if (afterText_) {
      return;
    }
    // Early cuobjdump put the word first, and its low half ahead of its high one.
    for (u64& word : statement.words) word = word << 32 | word >> 32;
    statement.wordIsFirst = !statement.words.empty();
    afterText_ = statement.kind == Kind::Instruction;
    pending_ = {};
    statements_.push_back(std::move(statement));
  }

  /// Removes what surrounds an instruction: Markdown's ticks, dual-issue braces and annotations.
  static std::string_view unwrap(std::string_view text, Statement& statement) {
    while (take(text, "`") || take(text, "{")) continue;
    text = trim(text.substr(0, text.find_last_not_of("` ") + 1));
    if (std::count(text.begin(), text.end(), '}') > std::count(text.begin(), text.end(), '{') &&
        text.ends_with('}')) {
      text.remove_suffix(1);
      statement.wordIsLate = true;
    }
    if (const size_t open = text.find("(*\""); open != kNowhere) {
      statement.annotation = text.substr(open + 3);
      statement.annotation = statement.annotation.substr(0, statement.annotation.find('"'));
      text = text.substr(0, open);
    }
    // From CUDA 12.8 the tools can print scheduling data after the operands: &wr=0x0 ?trans1.
    return trim(text.substr(0, std::min(text.find(" &"), text.find(" ?"))));
  }

  std::string& text_;
  std::vector<Statement> statements_;
  u32 line_ = 0;
  std::optional<u32> commentLine_;  ///< Where the comment that is still open began.
  Statement pending_;               ///< The address and words that wait for their text.
  bool afterText_ = false;          ///< The last statement is an instruction on this line.
};

}  // namespace

std::string cleanText(std::string_view raw) {
  if (raw.size() > kMaxListingBytes) {
    throw CodeError(CodeError::Kind::BadImage,
                    fmt::format("a listing may have at most {} MiB", kMaxListingBytes >> 20));
  }
  const std::string plain = plainText(raw);
  raw = plain;
  if (raw.find('\0') != kNowhere)
    throw CodeError(CodeError::Kind::BadImage, "it is not text, nor a cubin");
  std::string result;
  result.reserve(raw.size());
  while (!raw.empty()) {
    Replacement step{raw.substr(0, 1), raw.substr(0, 1)};
    if ((raw[0] < ' ' && raw[0] != '\n') || raw[0] > '~' || raw[0] == '&') {
      const auto* found = std::find_if(std::begin(kReplacements), std::end(kReplacements),
                                       [&](const auto& row) { return raw.starts_with(row.from); });
      if (found != std::end(kReplacements)) step = *found;
    }
    result += step.to;
    raw.remove_prefix(step.from.size());
  }
  return result;
}

std::vector<Statement> splitStatements(std::string& text) { return Splitter(text).run(); }

void failAt(u32 line, std::string_view message) {
  throw CodeError(CodeError::Kind::BadImage, fmt::format("line {}: {}", line, message));
}

}  // namespace margay::sass
