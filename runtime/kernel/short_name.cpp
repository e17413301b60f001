#include "runtime/kernel/short_name.h"

#include <fmt/core.h>

#include <cctype>
#include <string_view>

namespace margay::runtime {
namespace {

constexpr size_t kLongestSignature = 60, kLongestName = 100;

bool isInWord(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

void eraseAll(std::string& text, std::string_view part) {
  for (size_t at = 0; (at = text.find(part, at)) != text.npos;) text.erase(at, part.size());
}

/// Drops parameters, casts and the names of lambdas.
std::string outsideBrackets(std::string_view text) {
  std::string kept;
  int depth = 0;
  for (const char c : text) {
    if (c == '(' || c == '{') ++depth;
    if (depth == 0) kept += c;
    if (c == ')' || c == '}') --depth;
  }
  return kept;
}

/// A scope with no name after it is the function around a lambda, which says most about it.
std::string withoutScopes(std::string_view text) {
  std::string kept;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!text.substr(at).starts_with("::")) {
      kept += text[at];
    } else if (++at + 1 < text.size() && isInWord(text[at + 1])) {
      while (!kept.empty() && isInWord(kept.back())) kept.pop_back();
    }
  }
  return kept;
}

}  // namespace

std::string shortName(const std::string& signature) {
  if (signature.size() <= kLongestSignature) return signature;
  std::string name = signature.substr(signature.starts_with("void ") ? 5 : 0);
  eraseAll(name, "(anonymous namespace)::");
  eraseAll(name, "::operator()() const");
  name = withoutScopes(outsideBrackets(name));
  for (size_t at = 0; (at = name.find(" >", at)) != name.npos;) name.erase(at, 1);
  return name.size() <= kLongestName ? name : fmt::format("{:.{}}...", name, kLongestName - 3);
}

}  // namespace margay::runtime
