#include "emulator/ptx/tune.h"

#include <fmt/core.h>

#include <utility>

#include "emulator/ptx/parse/declaration.h"

namespace margay::ptx {
namespace {

/// What to add to the kernel whose name comes next. Leaves the lexer at the kernel's body.
std::string directivesFor(Lexer& lexer, const TuningOptions& options) {
  u32 threads = options.maxThreads.value_or(0), registers = options.maxRegisters.value_or(0);
  while (!lexer.at("{") && !lexer.at(";") && !lexer.at(Token::Kind::End)) {
    const std::string_view word = lexer.next().text;
    if (word == ".pragma") skipPragma(lexer);
    if (word == ".reqntid" || (word == ".maxntid" && !options.overridesDirectives)) threads = 0;
    if (word == ".maxnreg" && !options.overridesDirectives) registers = 0;
  }
  // Of two directives of one kind, the later holds.
  std::string text;
  if (threads != 0) text += fmt::format(" .maxntid {} ", threads);
  if (registers != 0) text += fmt::format(" .maxnreg {} ", registers);
  return text;
}

}  // namespace

std::string tune(Source source, const TuningOptions& options) {
  if (!options.maxThreads && !options.maxRegisters) return std::move(source.text);
  std::string text;
  const char* copied = source.text.data();
  for (Lexer lexer(source); !lexer.at(Token::Kind::End);) {
    if (lexer.next().text != ".entry") continue;
    const std::string directives = directivesFor(lexer, options);
    if (!lexer.at("{")) continue;
    const char* body = lexer.peek().text.data();
    text.append(std::exchange(copied, body), body).append(directives);
  }
  return text.append(source.text, static_cast<size_t>(copied - source.text.data()));
}

}  // namespace margay::ptx
