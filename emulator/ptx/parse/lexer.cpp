#include "emulator/ptx/parse/lexer.h"

#include <fmt/core.h>

#include "emulator/base/text.h"
#include "emulator/ptx/parse/limits.h"

namespace margay::ptx {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kPunctuation = "{}[]()<>,;:=+-*/%&|^~!?@";
constexpr std::string_view kDigraphs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};

constexpr bool isOctal(char c) { return c >= '0' && c <= '7'; }
constexpr bool isBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool isWordPart(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_' || c == '$';
}

}  // namespace

Lexer::Lexer(const Source& source) : source_(&source) {
  if (lookingAt(kByteOrderMark)) lineStart_ = offset_ = kByteOrderMark.size();
  advance();
}

std::string_view Lexer::textSince(const Token& first) const {
  return {first.text.data(), source_->text.data() + consumedEnd_};
}

Token Lexer::next() {
  const Token token = token_;
  advance();
  return token;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) failExpected(quoted(text));
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) failExpected(what);
  return next();
}

void Lexer::fail(const std::string& message) const { source_->fail(position(), message); }

void Lexer::failExpected(std::string_view what) const {
  if (at(Token::Kind::Invalid) && token_.text.starts_with('"')) fail("this string does not end");
  if (at(Token::Kind::Invalid) && token_.text.starts_with('/')) fail("this comment does not end");
  fail(fmt::format("expected {}, found {}", what,
                   at(Token::Kind::End) ? "the end of the text" : quoted(token_.text)));
}

std::vector<Lexer> Lexer::skipBlock() {
  if (!at("{")) failExpected("'{'");
  std::vector<Lexer> variables;
  for (size_t depth = 1; depth > 0;) {
    if (offset_ == source_->text.size()) fail("this '{' is not closed");
    const char c = look();
    if (c == '"') {
      scanString();
    } else if ((c != '/' && c != '.') || !skipComment()) {
      if (c == '{') ++depth;
      if (c == '}') --depth;
      if (c == '.' && atStaticVariable()) variables.emplace_back(*this).advance();
      step();
    }
  }
  advance();
  return variables;
}

bool Lexer::atStaticVariable() const {
  if (isWordPart(source_->text[offset_ - 1])) return false;
  return lookingAt(".global") || lookingAt(".const");
}

char Lexer::look(size_t ahead) const {
  return offset_ + ahead < source_->text.size() ? source_->text[offset_ + ahead] : '\0';
}

bool Lexer::lookingAt(std::string_view text) const {
  return std::string_view(source_->text).substr(offset_).starts_with(text);
}

Position Lexer::here() const { return {line_, static_cast<u32>(offset_ - lineStart_ + 1)}; }

void Lexer::step() {
  if (source_->text[offset_++] == '\n') {
    ++line_;
    lineStart_ = offset_;
  }
}

void Lexer::advance() {
  consumedEnd_ = offset_;
  skipBlank();
  const size_t start = offset_;
  token_.position = here();
  token_.kind = scan();
  token_.text = std::string_view(source_->text).substr(start, offset_ - start);
}

void Lexer::skipBlank() {
  do {
    while (isBlank(look())) step();
  } while (skipComment());
}

bool Lexer::skipComment() {
  const std::string& text = source_->text;
  // Old compilers write debug data on lines that start with @@DWARF, and cpp leaves line markers.
  const bool marker =
      look() == '#' && (lookingAt("#line ") || (look(1) == ' ' && isDigit(look(2))));
  if (lookingAt("//") || lookingAt("@@DWARF") || marker) {
    offset_ = std::min(text.find('\n', offset_), text.size());
    return true;
  }
  // The text of a compiler's intermediate code is no more PTX than a comment is.
  const std::string_view closer = lookingAt("/*")              ? "*/"
                                  : lookingAt(".source_begin") ? ".source_end"
                                                               : "";
  if (!commentsEnd_ || closer.empty()) return false;
  const size_t end = text.find(closer, offset_ + 2);
  commentsEnd_ = end != std::string::npos;
  while (commentsEnd_ && offset_ < end + closer.size()) step();
  return commentsEnd_;
}

Token::Kind Lexer::scan() {
  if (offset_ == source_->text.size()) return Token::Kind::End;
  const char c = look();
  if (isDigit(c) || atFraction()) {
    scanNumber();
    return Token::Kind::Number;
  }
  if (isWordPart(c) || (c == '%' && isWordPart(look(1)))) {
    scanWord();
    return Token::Kind::Name;
  }
  if (c == '.' && isWordPart(look(1))) {
    for (scanWord(); lookingAt("::") && isWordPart(look(2)); scanWord()) ++offset_;
    return Token::Kind::Directive;
  }
  if (c == '"') return scanString() ? Token::Kind::String : Token::Kind::Invalid;
  if (lookingAt("/*")) {
    offset_ += 2;
    return Token::Kind::Invalid;
  }
  for (const std::string_view digraph : kDigraphs) {
    if (c == digraph[0] && look(1) == digraph[1]) {
      offset_ += 2;
      return Token::Kind::Punctuation;
    }
  }
  ++offset_;
  return kPunctuation.find(c) == std::string_view::npos ? Token::Kind::Invalid
                                                        : Token::Kind::Punctuation;
}

/// Tells `.5` and `.5e3` from modifiers such as `.2d`.
bool Lexer::atFraction() const {
  if (look() != '.' || !isDigit(look(1))) return false;
  size_t ahead = 1;
  while (isDigit(look(ahead))) ++ahead;
  return !isWordPart(look(ahead)) || look(ahead) == 'e' || look(ahead) == 'E';
}

void Lexer::scanWord() {
  do ++offset_;
  while (isWordPart(look()));
}

void Lexer::scanNumber() {
  const auto skipDigits = [this] {
    while (isDigit(look())) ++offset_;
  };
  skipDigits();
  if (look() == '.') {
    ++offset_;
    skipDigits();
  }
  if ((look() == 'e' || look() == 'E') && (look(1) == '+' || look(1) == '-')) offset_ += 2;
  while (isWordPart(look())) ++offset_;
}

bool Lexer::scanString() {
  for (++offset_; look() != '"'; ++offset_) {
    if (offset_ == source_->text.size() || look() == '\n') return false;
    if (look() == '\\' && (look(1) == '"' || look(1) == '\\')) ++offset_;
  }
  ++offset_;
  return true;
}

void checkNesting(const Lexer& lexer, size_t depth) {
  if (depth > kMaxNesting) lexer.fail(fmt::format("nested more than {} deep", kMaxNesting));
}

std::string unescape(const Token& string) {
  const std::string_view text = string.text.substr(1, string.text.size() - 2);
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at + 1);
    if (text[at] != '\\') {
      result += text[at];
    } else if (rest.size() >= 3 && isOctal(rest[0]) && isOctal(rest[1]) && isOctal(rest[2])) {
      result += static_cast<char>((rest[0] - '0') * 64 + (rest[1] - '0') * 8 + (rest[2] - '0'));
      at += 3;
    } else {
      if (rest.starts_with('\\') || rest.starts_with('"')) ++at;
      result += text[at];
    }
  }
  return result;
}

std::string readPath(Lexer& lexer) {
  std::string first = unescape(lexer.expect(Token::Kind::String, "a file's name"));
  if (!lexer.at(Token::Kind::String)) return first;
  const std::string name = unescape(lexer.next());  // The first was its directory.
  return name.starts_with('/') ? name : first + '/' + name;
}

}  // namespace margay::ptx
