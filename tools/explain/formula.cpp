#include "tools/explain/formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"

namespace margay::tools::explain {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

constexpr Spelling kComparisons[] = {{"lt", "<"},
                                     {"le", "<="},
                                     {"gt", ">"},
                                     {"ge", ">="},
                                     {"eq", "=="},
                                     {"ne", "!="},
                                     {"ltu", "<"},
                                     {"leu", "<="},
                                     {"gtu", ">"},
                                     {"geu", ">="},
                                     {"equ", "=="},
                                     {"neu", "!="},
                                     {"lo", "<"},
                                     {"ls", "<="},
                                     {"hi", ">"},
                                     {"hs", ">="},
                                     {"nan", "is unordered with"},
                                     {"num", "is ordered with"}};
constexpr Spelling kLogic[] = {{"and", "&"}, {"or", "|"}, {"xor", "^"}};
constexpr Spelling kSpaces[] = {{"global", "global"},
                                {"shared", "shared"},
                                {"local", "local"},
                                {"const", "constant"},
                                {"param", "parameters"}};
constexpr Spelling kFunctions[] = {
    {"add", "sum"},         {"sum", "sum"},     {"min", "min"},     {"max", "max"},
    {"and", "and"},         {"or", "or"},       {"xor", "xor"},     {"inc", "increment"},
    {"dec", "decrement"},   {"exch", "second"}, {"all", "all"},     {"any", "any"},
    {"ballot", "ballot"},   {"rcp", "1 / "},    {"rcp64h", "1 / "}, {"rsq", "1 / sqrt"},
    {"rsq64h", "1 / sqrt"}, {"sqrt", "sqrt"},   {"ex2", "exp2"},    {"lg2", "log2"},
    {"sin", "sin"},         {"cos", "cos"},     {"tanh", "tanh"}};

std::string spell(const Terms& terms, std::span<const Spelling> spellings, const char* otherwise) {
  for (const std::string_view modifier : terms.modifiers) {
    std::string lower(modifier.substr(0, modifier.find(':')));
    for (char& c : lower) c = toLower(c);
    const auto found = std::ranges::find(spellings, lower, &Spelling::first);
    if (found != spellings.end()) return std::string(found->second);
  }
  return otherwise;
}

std::string operand(const std::vector<std::string>& operands, char index,
                    std::string_view letters) {
  if (index == 'z') return operands.empty() ? std::string(1, letters[1]) : operands.back();
  const auto at = static_cast<size_t>(index - '0');
  return at < operands.size() ? operands[at] : std::string(1, letters[at]);
}

std::string valueOf(const Terms& terms, char index) {
  return operand(terms.values, index, "dabce");
}

/// The function of three inputs that a table stands for, as a sum of its widest products.
std::string tableText(const Terms& terms) {
  constexpr u32 kInputs[] = {0xf0, 0xcc, 0xaa}, kAll = 0xff, kProducts = 27;
  const std::string names[] = {valueOf(terms, '1'), valueOf(terms, '2'), valueOf(terms, '3')};
  const std::optional<u64> table = toUnsigned(valueOf(terms, '4'));
  if (!table || *table > kAll) return fmt::format("table({})", fmt::join(names, ", "));
  std::vector<std::string> sum;
  for (u32 chosen = 1; chosen < 8; ++chosen) {
    u32 parity = 0;
    sum.clear();
    for (u32 input = 0; input < 3; ++input) {
      if ((chosen >> input & 1) == 0) continue;
      parity ^= kInputs[input];
      sum.push_back(names[input]);
    }
    if (parity == *table) return fmt::format("{}", fmt::join(sum, " ^ "));
  }
  sum.clear();
  u32 covered = 0;
  for (size_t size = 0; size <= 3; ++size) {
    for (u32 code = 0; code < kProducts; ++code) {
      u32 bits = kAll;
      std::vector<std::string> factors;
      for (u32 input = 0, digits = code; input < 3; ++input, digits /= 3) {
        if (digits % 3 == 0) continue;
        bits &= digits % 3 == 1 ? kInputs[input] : ~kInputs[input];
        factors.push_back((digits % 3 == 1 ? "" : "~") + names[input]);
      }
      if (factors.size() != size || (bits & ~*table) != 0 || (bits & ~covered) == 0) continue;
      covered |= bits;
      sum.push_back(size == 0 ? "~0" : fmt::format("{}", fmt::join(factors, " & ")));
    }
  }
  return sum.empty() ? "0" : fmt::format("{}", fmt::join(sum, " | "));
}

std::string field(std::string_view name, const Terms& terms) {
  if (name == "carry") return terms.carry;
  if (name == "masked")
    return valueOf(terms, '1') + (terms.values.size() > 2 ? " & " + terms.values[2] : "");
  if (name == "sources") {
    return valueOf(terms, '1') + ", " + valueOf(terms, '2') +
           (terms.values.size() > 3 ? ", " + terms.values[3] : "");
  }
  if (name == "table") return tableText(terms);
  if (name == "compare") return spell(terms, kComparisons, "compared with");
  if (name == "logic") return spell(terms, kLogic, "&");
  if (name == "space") return spell(terms, kSpaces, "memory");
  return spell(terms, kFunctions, "operation");
}

}  // namespace

std::string fillFormula(std::string_view formula, const Terms& terms) {
  std::string text;
  for (size_t at = 0; at < formula.size(); ++at) {
    if (formula[at] == '$') {
      text += valueOf(terms, formula[++at]);
    } else if (formula[at] == '#') {
      text += operand(terms.predicates, formula[++at], "pqrst");
    } else if (formula[at] == '{') {
      const size_t end = formula.find('}', at);
      text += field(formula.substr(at + 1, end - at - 1), terms);
      at = end;
    } else {
      text += formula[at];
    }
  }
  return text;
}

}  // namespace margay::tools::explain
