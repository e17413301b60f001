// Evaluates constant expressions while parsing them.
#pragma once

#include "emulator/ptx/parse/lexer.h"

namespace margay::ptx {

/// Whether the next token is a name that is not a constant.
bool atSymbol(const Lexer& lexer);

Literal parseExpression(Lexer& lexer);
u64 parseInteger(Lexer& lexer);
/// The `+ 4` or `- 4` that may follow a name.
std::optional<s64> parseOffset(Lexer& lexer);
/// One number token, at most `limit`. `what` names it in errors.
u64 parseCount(Lexer& lexer, u64 limit, std::string_view what);

/// The bits of a literal as a value of `type`, if it can be one.
std::optional<u64> encode(Literal literal, Type type);

}  // namespace margay::ptx
