// Cuts PTX into statements for code.h. It keeps what the front end drops, and refuses nothing.
#include <algorithm>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "tools/dump/code.h"
#include "tools/text/instruction_text.h"

namespace margay::tools::dump {
namespace {

/// Comments become spaces, and their newlines stay.
std::string withoutComments(std::string_view source) {
  std::string text(source);
  for (size_t at = text.find_first_of("/\""); at < text.size();
       at = text.find_first_of("/\"", at)) {
    size_t end = at + 1;
    if (text[at] == '"') {
      at = std::min(text.find_first_of("\"\n", end), text.size()) + 1;
      continue;
    }
    if (text[end] == '/') end = std::min(text.find('\n', end), text.size());
    if (text[at + 1] == '*') end = std::min(text.find("*/", end + 1), text.size() - 2) + 2;
    for (const bool comment = end > at + 1; at < end; ++at) {
      if (comment && text[at] != '\n') text[at] = ' ';
    }
  }
  return text;
}

std::string onOneLine(std::string_view text) {
  std::string line;
  while (!text.empty()) line.append(line.empty() ? "" : " ").append(takeWord(text));
  return line;
}

u32 takeLineNumber(std::string_view& text) {
  return static_cast<u32>(toUnsigned(takeWord(text)).value_or(0));
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::vector<Code> run() {
    while (skipSpaces()) {
      if (rest_.starts_with(".file")) {
        noteFile(takeUntil("\n"));
      } else if (rest_.starts_with(".version") || rest_.starts_with(".target") ||
                 rest_.starts_with(".address_size")) {
        takeUntil("\n");
      } else if (const std::string_view heading = takeUntil("{;"); take(1) == "{") {
        scanBody(heading);
      }
    }
    for (Code& code : all_) {
      for (Statement& statement : code.statements) statement.file = files_[statement.file];
    }
    return std::move(all_);
  }

 private:
  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    line_ += static_cast<u32>(std::ranges::count(taken, '\n'));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view takeUntil(std::string_view stops) { return take(rest_.find_first_of(stops)); }
  bool skipSpaces() {
    take(rest_.find_first_not_of(" \t\r\n"));
    return !rest_.empty();
  }

  void noteFile(std::string_view directive) {
    takeWord(directive);
    const std::string_view number = takeWord(directive);
    if (directive.starts_with('"'))
      files_[std::string(number)] = directive.substr(1, directive.find('"', 1) - 1);
  }

  /// Empty if the heading is not a function's.
  static std::string_view nameIn(std::string_view heading) {
    const size_t keyword = std::min(heading.find(".entry"), heading.find(".func"));
    if (keyword == heading.npos) return "";
    heading = heading.substr(keyword);
    heading = trim(heading.substr(std::min(heading.find_first_of(" \t\r\n("), heading.size())));
    if (heading.starts_with('(')) heading = trim(heading.substr(heading.find(')') + 1));
    return heading.substr(0, heading.find_first_of(" \t\r\n("));
  }

  void scanBody(std::string_view heading) {
    Code code{std::string(nameIn(heading)), heading.find(".entry") != heading.npos};
    labels_.clear();
    place_ = {};
    for (size_t depth = 1; depth != 0 && skipSpaces();) {
      if (rest_[0] == '{' || rest_[0] == '}') {
        depth = take(1) == "{" ? depth + 1 : depth - 1;
      } else if (code.name.empty()) {
        takeUntil("{}");
      } else {
        scanStatement(code);
      }
    }
    if (code.name.empty()) return;
    for (u32 index = 0; index < code.statements.size(); ++index) resolve(code, index);
    findLoops(code);
    all_.push_back(std::move(code));
  }

  void scanStatement(Code& code) {
    if (rest_.starts_with(".loc") && !rest_.starts_with(".local")) {
      std::string_view directive = takeUntil("\n");
      takeWord(directive);
      const std::string_view file = takeWord(directive);
      if (const u32 line = takeLineNumber(directive))
        place_ = {.file = std::string(file), .line = line};
      return;
    }
    const size_t end = rest_.find_first_of(":;.@ \t\n");
    if (end != rest_.npos && rest_[end] == ':') {
      labels_.emplace(take(end), static_cast<u32>(code.statements.size()));
      take(1);
      return;
    }
    place_.position = line_;
    place_.text = onOneLine(takeUntil(";"));
    take(1);
    const bool declares = place_.text.starts_with('.') || place_.text.find(" : .") != rest_.npos;
    if (!place_.text.empty() && !declares) code.statements.push_back(place_);
  }

  /// Inline assembly repeats its labels, so the nearest is meant.
  void resolve(Code& code, u32 index) const {
    Statement& statement = code.statements[index];
    const InstructionText text(statement.text);
    const bool jumps = text.mnemonic == "bra";
    statement.continues =
        !text.guard.empty() || !(jumps || text.mnemonic == "exit" || text.mnemonic == "ret");
    if (!jumps) return;
    const auto distance = [&](u32 other) { return std::abs(s64{other} - index); };
    for (auto [label, end] = labels_.equal_range(text.operands); label != end; ++label) {
      if (distance(label->second) < distance(statement.target)) statement.target = label->second;
    }
  }

  std::string_view rest_;
  u32 line_ = 1;
  Statement place_;  ///< Its `file` is a number until all the files are known.
  std::multimap<std::string_view, u32> labels_;
  std::map<std::string, std::string> files_;
  std::vector<Code> all_;
};

}  // namespace

std::vector<Code> listPtx(std::string_view text) { return Scanner(withoutComments(text)).run(); }

}  // namespace margay::tools::dump
