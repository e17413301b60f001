#include "tools/diff/comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/diff/alignment.h"
#include "tools/text/instruction_text.h"
#include "tools/text/printable.h"

namespace margay::tools::diff {
namespace {

constexpr size_t kWidestColumn = 64;

using Mix = std::map<std::string_view, u64>;

Mix mixOf(std::span<const dump::Statement> statements) {
  Mix mix;
  for (const dump::Statement& statement : statements)
    ++mix[InstructionText(statement.text).mnemonic];
  return mix;
}

void printCounts(std::string_view name, u64 a, u64 b) {
  fmt::print("  {:<18}{:>8}{:>8}{}\n", printable(name), a, b,
             a == b ? "" : fmt::format("{:>+8}", static_cast<s64>(b - a)));
}

void printResources(const Build& a, const Build& b) {
  fmt::print("\n{:<20}{:>8}{:>8}\n", "Resources", "A", "B");
  if (a.resources && b.resources) {
    const bool estimated = a.format.isa == Isa::Ptx || b.format.isa == Isa::Ptx;
    printCounts(estimated ? "registers (guess)" : "registers", a.resources->registers,
                b.resources->registers);
    printCounts("shared bytes", a.resources->sharedBytes, b.resources->sharedBytes);
    printCounts("constant bytes", a.resources->constantBytes, b.resources->constantBytes);
    printCounts("stack bytes", a.resources->stackBytes, b.resources->stackBytes);
    printCounts("parameter bytes", a.resources->parameterBytes, b.resources->parameterBytes);
  }
  printCounts("instructions", a.code.statements.size(), b.code.statements.size());
  printCounts("loops", a.code.loops.size(), b.code.loops.size());
}

void printLoops(char side, const dump::Code& code) {
  if (code.loops.empty()) fmt::print("  {} has none\n", side);
  size_t number = 0;
  for (const dump::Loop& loop : code.loops) {
    const Mix mix = mixOf(std::span(code.statements).subspan(loop.first, loop.size()));
    std::vector<std::pair<std::string_view, u64>> sorted(mix.begin(), mix.end());
    std::ranges::stable_sort(sorted, std::greater<>{},
                             [](const auto& entry) { return entry.second; });
    std::vector<std::string> parts;
    for (const auto& [mnemonic, count] : sorted)
      parts.push_back(fmt::format("{} {}", count, printable(mnemonic)));
    const dump::Statement& last = code.statements[loop.last];
    fmt::print("  {} loop {}{}: {} instructions: {}\n", side, ++number,
               last.file.empty() ? "" : fmt::format(" (line {})", last.line), loop.size(),
               fmt::join(parts, ", "));
  }
}

void printMix(const dump::Code& a, const dump::Code& b) {
  fmt::print("\n{:<20}{:>8}{:>8}\n", "Instruction mix", "A", "B");
  std::map<std::string_view, std::array<u64, 2>> both;
  for (const auto& [mnemonic, count] : mixOf(a.statements)) both[mnemonic][0] = count;
  for (const auto& [mnemonic, count] : mixOf(b.statements)) both[mnemonic][1] = count;
  std::vector<std::pair<std::string_view, std::array<u64, 2>>> sorted(both.begin(), both.end());
  std::ranges::stable_sort(sorted, std::greater<>{}, [](const auto& entry) {
    return std::abs(static_cast<s64>(entry.second[0] - entry.second[1]));
  });
  for (const auto& [mnemonic, counts] : sorted) printCounts(mnemonic, counts[0], counts[1]);
}

/// Its first character says whether it is in a loop.
std::string cell(const dump::Code& code, u32 index) {
  if (index == ir::kNone) return "";
  const auto holds = [&](const dump::Loop& loop) { return index - loop.first < loop.size(); };
  return (std::ranges::any_of(code.loops, holds) ? "* " : "  ") +
         printable(code.statements[index].text);
}

void printListing(const dump::Code& a, const dump::Code& b) {
  const std::optional<std::vector<Row>> rows = align(a, b);
  if (!rows) {
    return fmt::print("\nThe listings are not aligned: the product of their lengths is over {}.\n",
                      kMaxAlignedPairs);
  }
  if (std::ranges::all_of(*rows, &Row::same))
    return fmt::print(
        "\nThe instructions are the same, apart from the numbers of registers and labels.\n");
  fmt::print("\nListing (< only in A, > only in B, | differs, * in a loop)\n");
  size_t width = 0;
  for (const Row& row : *rows)
    width = std::max(width, std::min(cell(a, row.left).size(), kWidestColumn));
  for (const Row& row : *rows) {
    const char mark = row.same                 ? ' '
                      : row.left == ir::kNone  ? '>'
                      : row.right == ir::kNone ? '<'
                                               : '|';
    fmt::print("{:<{}} {}{}{}\n", cell(a, row.left), width, mark, mark == '<' ? "" : " ",
               cell(b, row.right));
  }
}

}  // namespace

void printComparison(const Build& a, const Build& b) {
  for (const Build* build : {&a, &b}) {
    fmt::print("{}: {} in {}, {} for sm_{}\n", build == &a ? 'A' : 'B',
               displayName(build->code.name), printable(build->path), isaName(build->format.isa),
               build->format.architecture);
  }
  printResources(a, b);
  fmt::print("\nLoops\n");
  printLoops('A', a.code);
  printLoops('B', b.code);
  printMix(a.code, b.code);
  printListing(a.code, b.code);
}

}  // namespace margay::tools::diff
