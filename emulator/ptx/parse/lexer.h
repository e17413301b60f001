// Cuts PTX into tokens. A Lexer is a small cursor: copy one to come back to its place.
#pragma once

#include "emulator/ptx/parse/source.h"

namespace margay::ptx {

struct Token {
  enum class Kind : u8 {
    End,
    Name,
    Directive,  ///< Any word that starts with a dot: modifiers and selectors too.
    Number,
    String,  ///< With its quotes.
    Punctuation,
    Invalid,  ///< A stray byte, or a string or comment that does not end. No rule accepts one.
  };

  Kind kind = Kind::End;
  std::string_view text;
  Position position;
};

class Lexer {
 public:
  explicit Lexer(const Source& source);

  const Source& source() const { return *source_; }
  const Token& peek() const { return token_; }
  Position position() const { return token_.position; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }
  /// The text from `first` to the last token consumed.
  std::string_view textSince(const Token& first) const;

  Token next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// `what` completes "expected ...".
  Token expect(Token::Kind kind, std::string_view what);

  /// Passes from a `{` over its `}` without making tokens. Returns the places inside at which a
  /// `.global` or `.const` variable may be declared.
  std::vector<Lexer> skipBlock();

  [[noreturn]] void fail(const std::string& message) const;
  [[noreturn]] void failExpected(std::string_view what) const;

 private:
  char look(size_t ahead = 0) const;
  bool lookingAt(std::string_view text) const;
  Position here() const;
  void step();
  void advance();
  void skipBlank();
  bool skipComment();
  bool atStaticVariable() const;
  Token::Kind scan();
  void scanWord();
  void scanNumber();
  bool scanString();
  bool atFraction() const;

  const Source* source_;
  Token token_;
  size_t offset_ = 0;  ///< Just past token_.
  size_t consumedEnd_ = 0;
  size_t lineStart_ = 0;
  u32 line_ = 1;
  bool commentsEnd_ = true;  ///< False once it is known that no `*/` follows.
};

/// Refuses to go one level deeper than kMaxNesting.
void checkNesting(const Lexer& lexer, size_t depth);

/// The characters that a string token stands for.
std::string unescape(const Token& string);
/// Takes the strings of a `.file` directive.
std::string readPath(Lexer& lexer);

}  // namespace margay::ptx
