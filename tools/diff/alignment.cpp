#include "tools/diff/alignment.h"

#include <algorithm>
#include <utility>

#include "emulator/base/text.h"
#include "tools/text/instruction_text.h"

namespace margay::tools::diff {
namespace {

using Keys = std::span<const u32>;

/// A register loses its number, a label its name, and a parameter its kernel's name.
std::string_view plainWord(std::string_view word) {
  const std::string_view stem = word.substr(0, word.find_last_not_of("0123456789") + 1);
  if (isAnyOf(stem,
              {"R", "UR", "P", "UP", "B", "%r", "%rd", "%rs", "%rl", "%f", "%fd", "%p", "%h"}))
    return stem == "%f" ? "%r" : stem == "%fd" || stem == "%rl" ? "%rd" : stem;
  const size_t parameter = word.rfind("_param_");
  return parameter != word.npos ? word.substr(parameter) : word;
}

std::string plainText(const dump::Statement& statement) {
  const InstructionText parts(statement.text);
  const bool hasTarget = statement.target != ir::kNone ||
                         isAnyOf(parts.mnemonic, {"call", "CALL", "CAL", "JCAL", "BSSY", "SSY",
                                                  "PBK", "PCNT", "PRET"});
  std::string_view rest = statement.text;
  if (hasTarget && parts.mnemonic != "call") rest = rest.substr(0, rest.rfind(' '));
  std::string text;
  while (!rest.empty()) {
    if (take(rest, ".reuse")) continue;
    const std::string_view word =
        takeWhile(rest, [](char c) { return isWordChar(c) || c == '%' || c == '$'; });
    text += plainWord(word);
    if (!word.empty()) continue;
    if (rest[0] != ' ') text += rest[0];
    rest.remove_prefix(1);
  }
  return text;
}

/// For each prefix of `b`, the length of its longest common subsequence with `a`.
std::vector<u32> commonLengths(Keys a, Keys b) {
  std::vector<u32> lengths(b.size() + 1);
  for (const u32 key : a) {
    for (u32 index = 1, diagonal = 0; index <= b.size(); ++index) {
      const u32 best =
          key == b[index - 1] ? diagonal + 1 : std::max(lengths[index], lengths[index - 1]);
      diagonal = std::exchange(lengths[index], best);
    }
  }
  return lengths;
}

/// Hirschberg's method, which needs only linear memory.
class Aligner {
 public:
  Aligner(const dump::Code& left, const dump::Code& right)
      : left_(keysOf(left)), right_(keysOf(right)) {}

  std::optional<std::vector<Row>> run() {
    if (!match(left_, right_)) return std::nullopt;
    fillUpTo(static_cast<u32>(left_.size()), static_cast<u32>(right_.size()));
    return std::move(rows_);
  }

 private:
  std::vector<u32> keysOf(const dump::Code& code) {
    std::vector<u32> keys;
    for (const dump::Statement& statement : code.statements)
      keys.push_back(numbers_.try_emplace(plainText(statement), numbers_.size()).first->second);
    return keys;
  }

  bool match(Keys a, Keys b) {
    for (; !a.empty() && !b.empty() && a[0] == b[0]; a = a.subspan(1), b = b.subspan(1))
      pair(a[0], b[0]);
    size_t tail = 0;
    while (tail < std::min(a.size(), b.size()) && a.rbegin()[s64(tail)] == b.rbegin()[s64(tail)])
      ++tail;
    if (u64{a.size() - tail} * (b.size() - tail) > kMaxAlignedPairs) return false;
    halve(a.first(a.size() - tail), b.first(b.size() - tail));
    for (; tail != 0; --tail) pair(a[a.size() - tail], b[b.size() - tail]);
    return true;
  }

  void halve(Keys a, Keys b) {
    if (a.empty() || b.empty()) return;
    if (a.size() == 1) {
      if (const auto found = std::ranges::find(b, a[0]); found != b.end()) pair(a[0], *found);
      return;
    }
    const Keys top = a.first(a.size() / 2), bottom = a.subspan(top.size());
    const std::vector<u32> before = commonLengths(top, b);
    const std::vector<u32> after = commonLengths(std::vector(bottom.rbegin(), bottom.rend()),
                                                 std::vector(b.rbegin(), b.rend()));
    size_t cut = 0;
    for (size_t at = 1; at <= b.size(); ++at) {
      if (before[at] + after[b.size() - at] > before[cut] + after[b.size() - cut]) cut = at;
    }
    match(top, b.first(cut));
    match(bottom, b.subspan(cut));
  }

  /// Takes elements of `left_` and `right_`.
  void pair(const u32& left, const u32& right) {
    fillUpTo(static_cast<u32>(&left - left_.data()), static_cast<u32>(&right - right_.data()));
    rows_.push_back({nextLeft_++, nextRight_++, true});
  }

  void fillUpTo(u32 left, u32 right) {
    while (nextLeft_ < left || nextRight_ < right)
      rows_.push_back({nextLeft_ < left ? nextLeft_++ : ir::kNone,
                       nextRight_ < right ? nextRight_++ : ir::kNone});
  }

  std::map<std::string, u32> numbers_;
  const std::vector<u32> left_, right_;
  std::vector<Row> rows_;
  u32 nextLeft_ = 0, nextRight_ = 0;
};

}  // namespace

std::optional<std::vector<Row>> align(const dump::Code& left, const dump::Code& right) {
  return Aligner(left, right).run();
}

}  // namespace margay::tools::diff
