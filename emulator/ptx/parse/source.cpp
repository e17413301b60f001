#include "emulator/ptx/parse/source.h"

#include <fmt/core.h>

namespace margay::ptx {
namespace {

constexpr size_t kMaxExcerpt = 400;

CodeError error(CodeError::Kind kind, const Source& source, Position at,
                const std::string& message) {
  return {kind, fmt::format("{}:{}:{}: {}", source.name, at.line, at.column, message)};
}

}  // namespace

void Source::fail(Position at, const std::string& message) const {
  throw error(CodeError::Kind::BadPtx, *this, at, message);
}

void Source::unsupported(Position at, const std::string& message) const {
  throw error(CodeError::Kind::Unsupported, *this, at, message);
}

std::string excerpt(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (result.size() >= kMaxExcerpt) return result + "...";
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      if (!result.empty() && result.back() != ' ') result += ' ';
    } else if (c > ' ' && c <= '~') {
      result += c;
    } else {
      result += fmt::format("\\x{:02x}", static_cast<u8>(c));
    }
  }
  return result;
}

std::string quoted(std::string_view text) { return "'" + excerpt(text) + "'"; }

}  // namespace margay::ptx
