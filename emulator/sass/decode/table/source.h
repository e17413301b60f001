// The text of a table, split into its declarations. docs/internals/sass-tables.md describes the
// language.
#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace margay::sass::table {

/// Views of the text, which must outlive it. Nothing after a line's name is read here.
struct Source {
  struct Line {
    std::string_view name;
    std::string_view body;
  };
  using Declarations = std::unordered_map<std::string_view, std::string_view>;

  explicit Source(std::span<const std::string_view> texts);

  Declarations fields, names, formats;
  std::vector<Line> encodings;
};

/// Removes and returns the first term: `(`, `|`, `)`, or a word with all that its own brackets
/// hold. Empty at the end.
std::string_view takeTerm(std::string_view& text);

/// Splits at each `separator` that is outside brackets.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace margay::sass::table
