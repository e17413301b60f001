// Compiles the lines of a table into patterns, for one architecture.
#pragma once

#include "emulator/sass/decode/table/pattern.h"
#include "emulator/sass/decode/table/source.h"

namespace margay::sass::table {

/// The bits that pick an encoding out of its table.
struct Key {
  Word mask;
  Word bits;

  bool fits(Word word) const { return (word & mask) == bits; }
};

/// A mistake in the table throws std::logic_error, which quotes it.
class Compiler {
 public:
  Compiler(const Source& source, u32 architecture) : source_(source), architecture_(architecture) {}

  /// From the tests that open the line. Empty if they exclude this architecture.
  std::optional<Key> key(const Source::Line& encoding) const;
  /// The format `common`, then the line.
  Pattern compile(const Source::Line& encoding) const;

 private:
  Pattern whole(std::string_view text) const;
  Pattern choice(std::string_view& text, std::string_view closer) const;
  Pattern term(std::string_view text) const;
  Pattern test(std::string_view text) const;
  Pattern part(std::string_view text) const;
  Value value(std::string_view text) const;
  void appendRuns(std::string_view text, Field& field) const;
  std::vector<Spelling> spellings(std::string_view text, const Pattern& part) const;

  const Source& source_;
  u32 architecture_;
};

}  // namespace margay::sass::table
