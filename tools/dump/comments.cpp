#include "tools/dump/comments.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/base/text.h"
#include "tools/text/printable.h"

namespace margay::tools::dump {
namespace {

std::string comment(std::string_view text) {
  // A listing takes Unicode's line separator for the end of a comment.
  constexpr std::string_view kSeparator = "\u2028";
  std::string head;
  for (size_t at = text.find(kSeparator); at != text.npos; at = text.find(kSeparator)) {
    head += fmt::format("{} ", text.substr(0, at));
    text.remove_prefix(at + kSeparator.size());
  }
  return fmt::format("        // {}{}\n", head, text);
}

}  // namespace

std::string Comments::hint(const std::string& text) {
  return hints_.insert(text).second ? comment(text) : "";
}

std::string Comments::source(const Statement& statement) {
  if (sources_.lines(statement.file).empty()) return hint(SourceFiles::missingHint(statement.file));
  return comment(fmt::format("{}:{}: {}", printable(baseName(statement.file)), statement.line,
                             trim(sources_.line(statement.file, statement.line))));
}

std::string Comments::before(const Code& code, u32 index) {
  const auto hasLine = [](const Statement& other) { return !other.file.empty(); };
  const Statement& statement = code.statements[index];
  const Statement* previous = index != 0 ? &code.statements[index - 1] : nullptr;
  std::string text;
  if (index == 0 && std::ranges::none_of(code.statements, hasLine)) text = hint(kLineInfoHint);
  if (hasLine(statement) && (previous == nullptr || previous->line != statement.line ||
                             previous->file != statement.file)) {
    text += source(statement);
  }
  const auto loop = std::ranges::lower_bound(code.loops, index, {}, &Loop::first);
  if (loop != code.loops.end() && loop->first == index) {
    text += comment(fmt::format("loop {} begins: {} instructions", loop - code.loops.begin() + 1,
                                loop->size()));
  }
  return text;
}

std::string Comments::after(const Code& code, u32 index) {
  const auto loop =
      std::ranges::lower_bound(code.loops, code.statements[index].target, {}, &Loop::first);
  if (loop == code.loops.end() || loop->last != index) return "";
  return comment(fmt::format("loop {} ends", loop - code.loops.begin() + 1));
}

std::string Comments::annotate(std::string_view text, std::string_view part,
                               const std::vector<Code>& functions) {
  const auto newlines = [](auto begin, auto end) {
    return static_cast<u32>(std::count(begin, end, '\n'));
  };
  if (part.empty()) return "";
  u32 line = 1 + newlines(text.data(), part.data());
  const u32 last = line + newlines(part.begin(), part.end());
  std::map<u32, std::string> above;
  for (const Code& code : functions) {
    for (u32 index = 0; index < code.statements.size(); ++index) {
      const u32 position = code.statements[index].position;
      if (position < line || position > last) continue;
      above[position] += before(code, index);
      above[position + 1] += after(code, index);
    }
  }
  std::string result;
  for (; !part.empty(); ++line) {
    const size_t size = std::min(part.find('\n'), part.size() - 1) + 1;
    if (const auto found = above.find(line); found != above.end()) result += found->second;
    result += part.substr(0, size);
    part.remove_prefix(size);
  }
  return result;
}

}  // namespace margay::tools::dump
