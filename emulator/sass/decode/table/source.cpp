// Splits a table's text into lines, and lines into terms.
#include "emulator/sass/decode/table/source.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace margay::sass::table {
namespace {

/// Removes and returns the first line, with the indented lines that continue it.
std::string_view takeLine(std::string_view& text) {
  size_t end = text.find('\n');
  while (end < text.size() - 1 && text[end + 1] == ' ') end = text.find('\n', end + 1);
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

void declare(Source::Declarations& declarations, std::string_view line) {
  const std::string_view name = takeTerm(line);
  if (!declarations.emplace(name, line).second) {
    throw std::logic_error("SASS table: '" + std::string(name) + "' is declared twice");
  }
}

int nesting(char c) { return c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0; }

bool isSpace(char c) { return c == ' ' || c == '\n'; }

}  // namespace

Source::Source(std::span<const std::string_view> texts) {
  for (std::string_view text : texts) {
    while (!text.empty()) {
      std::string_view line = takeLine(text);
      if (line.empty() || line.front() == '#') continue;
      const std::string_view first = takeTerm(line);
      if (first == "field") {
        declare(fields, line);
      } else if (first == "names") {
        declare(names, line);
      } else if (first == "format") {
        declare(formats, line);
      } else if (!first.empty()) {
        encodings.push_back({first, line});
      }
    }
  }
}

std::string_view takeTerm(std::string_view& text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  size_t end = 0;
  if (text.starts_with('(') || text.starts_with('|') || text.starts_with(')')) {
    end = 1;
  } else {
    for (int depth = 0; end < text.size(); depth += nesting(text[end++])) {
      if (depth == 0 && (isSpace(text[end]) || text[end] == '|' || text[end] == ')')) break;
    }
  }
  const std::string_view term = text.substr(0, end);
  text.remove_prefix(end);
  return term;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < text.size(); depth += nesting(text[i++])) {
    if (depth != 0 || text[i] != separator) continue;
    pieces.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  pieces.push_back(text.substr(start));
  return pieces;
}

}  // namespace margay::sass::table
