// A module's text, and errors that point into it.
#pragma once

#include <string>

#include "emulator/base/code_error.h"
#include "emulator/ptx/parse/syntax.h"

namespace margay::ptx {

struct Source {
  std::string name;
  std::string text;

  /// Both throw CodeError.
  [[noreturn]] void fail(Position at, const std::string& message) const;
  [[noreturn]] void unsupported(Position at, const std::string& message) const;
};

/// Source text fit for a message: on one line, printable, and cut short if it is very long.
std::string excerpt(std::string_view text);
/// An excerpt in quotes.
std::string quoted(std::string_view text);

}  // namespace margay::ptx
