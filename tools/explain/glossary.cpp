#include "tools/explain/glossary.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/base/edit_distance.h"
#include "emulator/base/text.h"

namespace margay::tools::explain {
namespace {

constexpr std::string_view kSass =
#include "emulator/sass/meanings.inc"
    ;
constexpr std::string_view kPtx =
#include "emulator/ptx/meanings.inc"
    ;

std::string_view takeColumn(std::string_view& line) {
  const size_t end = std::min(line.find(" |"), line.size());
  const std::string_view column = trim(line.substr(0, end));
  line.remove_prefix(std::min(end + 2, line.size()));
  return column;
}

/// Types and the shapes of matrices follow rules, and are not listed.
std::string describeByRule(std::string_view word) {
  constexpr std::pair<std::string_view, std::string_view> kKinds[] = {
      {"U", "unsigned integers"}, {"S", "signed integers"}, {"BF", "brain floats"},
      {"TF", "tensor floats"},    {"F", "floats"},          {"B", "untyped values"}};
  std::string upper(word);
  std::ranges::transform(upper, upper.begin(), toUpper);
  for (const auto& [prefix, kind] : kKinds) {
    std::string_view rest = upper;
    if (!take(rest, prefix)) continue;
    const std::string_view bits = takeWhile(rest, isDigit);
    if (!bits.empty() &&
        (rest.empty() || rest == "X2" || rest == "_V2" || rest == "X4" || rest == "X8"))
      return fmt::format("{}-bit {}{}", bits, kind, rest.empty() ? "" : ", packed");
  }
  if (upper.size() >= 4 && upper[0] == 'E' && upper[2] == 'M' && isDigit(upper[1]))
    return fmt::format("Floats with {} bits of exponent and {} of fraction", upper[1], upper[3]);
  if (word.size() >= 3 && word.find_first_not_of("0123456789mnkx") == word.npos &&
      (word[0] == 'm' || word.starts_with("16") || word.starts_with('8') ||
       word.starts_with("64x")))
    return "The shape of the matrices: M, N and K";
  return "";
}

}  // namespace

const Glossary& Glossary::of(Isa isa) {
  static const Glossary kOfSass(kSass), kOfPtx(kPtx);
  return isa == Isa::Sass ? kOfSass : kOfPtx;
}

Glossary::Glossary(std::string_view text) {
  for (std::string_view line : split(text, '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view names = takeColumn(line), second = takeColumn(line),
                           third = takeColumn(line);
    for (const std::string_view name : split(names, ' ')) {
      if (third.empty()) {
        addTerms(name, second);
      } else {
        instructions_.emplace_back(name, Meaning{second, third, trim(line)});
      }
    }
  }
}

void Glossary::addTerms(std::string_view name, std::string_view words) {
  const size_t start = name.find('.') + 1;
  const size_t dot = start != 0 ? start - 1 : 0;
  for (const std::string_view owner : split(name.substr(0, dot), ',')) {
    for (const std::string_view word : split(name.substr(start), ','))
      terms_.emplace(fmt::format("{}{}{}", owner, start != 0 ? "." : "", word), words);
  }
}

std::optional<Meaning> Glossary::instruction(std::string_view mnemonic,
                                             const std::vector<std::string_view>& modifiers,
                                             bool old) const {
  for (const auto& [name, meaning] : instructions_) {
    if (!name.starts_with(mnemonic) || name.ends_with(old ? "@new" : "@old")) continue;
    const std::vector<std::string_view> parts = split(name.substr(0, name.find('@')), '.');
    const auto given = [&](std::string_view part) {
      return std::ranges::count(modifiers, part) != 0;
    };
    if (parts[0] == mnemonic && std::all_of(parts.begin() + 1, parts.end(), given)) return meaning;
  }
  return std::nullopt;
}

std::string Glossary::modifier(std::string_view mnemonic, std::string_view modifier) const {
  for (const std::string_view owner : {mnemonic, std::string_view()}) {
    const auto found = terms_.find(fmt::format("{}.{}", owner, modifier));
    if (found != terms_.end()) return std::string(found->second);
  }
  return describeByRule(modifier);
}

std::string_view Glossary::operand(std::string_view text) const {
  const auto found = terms_.find(fmt::format("={}", text));
  return found != terms_.end() ? found->second : "";
}

std::string_view Glossary::nearest(std::string_view word) const {
  std::vector<std::string_view> mnemonics;
  for (const auto& [name, meaning] : instructions_)
    mnemonics.push_back(name.substr(0, name.find_first_of(".@")));
  return nearestWord(word, mnemonics);
}

}  // namespace margay::tools::explain
