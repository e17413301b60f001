// Cuts pasted text into what matters in it: instructions, words, labels, headings and directives.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "emulator/base/scalars.h"

namespace margay::sass {

inline constexpr size_t kMaxListingBytes = size_t{256} << 20;
inline constexpr size_t kMaxLineBytes = size_t{1} << 20;

struct Statement {
  enum class Kind : u8 {
    Instruction,  ///< Whatever looks like one. With no text, it is its address and word alone.
    Word,         ///< An encoded word on its own.
    Label,        ///< Without its colon.
    Directive,    ///< With its dot and arguments.
    Prose,        ///< The rest, among which are cuobjdump's headings.
  };

  Kind kind = Kind::Prose;
  u32 line = 0;
  std::string_view text;
  std::optional<u64> address;
  std::vector<u64> words;
  bool wordIsFirst = false;     ///< Its word stands before its text.
  bool wordIsLate = false;      ///< It ends a dual-issue pair, whose word may be on the next line.
  std::string_view annotation;  ///< What nvdisasm puts between (*" and "*).
};

/// Makes a paste plain: UTF-16, byte-order marks, line ends, and typographic spaces and dashes.
/// Throws CodeError for a file that is too large, or is not text.
std::string cleanText(std::string_view raw);

/// Overwrites the comments in a cleaned text. The statements point into it. Throws CodeError.
std::vector<Statement> splitStatements(std::string& text);

/// Throws the CodeError for a fault in one line.
[[noreturn]] void failAt(u32 line, std::string_view message);

}  // namespace margay::sass
