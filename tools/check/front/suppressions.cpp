#include "tools/check/front/suppressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "emulator/base/numbers.h"
#include "emulator/base/symbol_name.h"
#include "emulator/binary/input_file.h"
#include "tools/check/front/outcome.h"
#include "tools/process/failure.h"
#include "tools/text/printable.h"

namespace margay::tools::check {
namespace {

using Rule = Suppressions::Rule;

/// `*` stands for any text.
bool matches(std::string_view pattern, std::string_view text) {
  size_t star = pattern.find('*');
  if (star == pattern.npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  for (size_t found = 0;; found = text.find(pattern.substr(0, star))) {
    if (found == text.npos) return false;
    text.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
    if ((star = pattern.find('*')) == pattern.npos) return text.ends_with(pattern);
  }
}

/// A pattern names a file by its whole path, or by the end of that from any slash on.
bool matchesPath(const std::string& pattern, std::string_view path) {
  return matches(pattern, path) || matches("*/" + pattern, path);
}

bool covers(const Rule& rule, const Event& event) {
  const auto isThere = [&](const SourceLine& place) {
    return matchesPath(*rule.file, place.file) && rule.line.value_or(place.line) == place.line;
  };
  return event.role == Event::Role::Access &&
         (!rule.kernel || namesKernel(*rule.kernel, event.function) ||
          matches(*rule.kernel, event.function) || matches(*rule.kernel, functionOf(event))) &&
         (!rule.file || std::ranges::any_of(event.lines, isThere));
}

class LineParser {
 public:
  LineParser(const std::string& path, size_t number, std::string_view line)
      : path_(path), number_(number), line_(line) {}

  std::optional<Rule> parse() {
    const auto control = [](char c) { return static_cast<u8>(c) < ' ' && c != '\t'; };
    if (const auto* bad = std::ranges::find_if(line_, control); bad != line_.end())
      fail(static_cast<size_t>(bad - line_.begin()), "this is not text");
    if (!advance()) return std::nullopt;
    const size_t start = at_;
    Rule rule{std::string(takeUntil(kSpaces))};
    const auto names = [&](const KindInfo& kind) {
      return kind.name == rule.what || kind.tool == rule.what;
    };
    if (rule.what != "*" &&
        std::ranges::none_of(std::span(kKinds, static_cast<u8>(Kind::Incomplete)), names))
      fail(start, fmt::format("'{}' is neither a tool, a kind of fault nor *", excerpt(rule.what)));
    while (advance()) parseCondition(rule);
    if (rule.line && !rule.file) fail(start, "line= needs file= beside it");
    return rule;
  }

 private:
  static constexpr std::string_view kSpaces = " \t";

  static std::string excerpt(std::string_view text) { return printable(text.substr(0, 40)); }

  [[noreturn]] void fail(size_t column, const std::string& message) const {
    failUsage(
        fmt::format("{}:{}:{}: {}\n  A suppression reads: KIND [kernel=NAME] [file=PATH "
                    "[line=N]] [allocation=TEXT]",
                    printable(path_), number_, column + 1, message));
  }

  /// Returns whether there is another word.
  bool advance() {
    at_ = std::min(line_.find_first_not_of(kSpaces, at_), line_.size());
    return at_ != line_.size() && line_[at_] != '#';
  }

  std::string_view takeUntil(std::string_view stops) {
    const size_t start =
        std::exchange(at_, std::min(line_.find_first_of(stops, at_), line_.size()));
    return line_.substr(start, at_ - start);
  }

  std::string takeValue() {
    const size_t start = at_;
    const bool quoted = line_.substr(at_).starts_with('"');
    at_ += quoted ? 1 : 0;
    const std::string_view value = takeUntil(quoted ? "\"" : kSpaces);
    if (quoted && at_++ == line_.size()) fail(start, "this quotation mark is not closed");
    if (at_ != line_.size() && kSpaces.find(line_[at_]) == kSpaces.npos)
      fail(at_, "expected a space");
    if (value.empty()) fail(start, "expected a value");
    if (value.size() > Suppressions::kMaxPatternBytes)
      fail(start, fmt::format("a value can have at most {} bytes", Suppressions::kMaxPatternBytes));
    return std::string(value);
  }

  void parseCondition(Rule& rule) {
    const size_t start = at_;
    const std::string_view key = takeUntil(" \t=");
    std::optional<std::string>* pattern = key == "kernel"       ? &rule.kernel
                                          : key == "file"       ? &rule.file
                                          : key == "allocation" ? &rule.allocation
                                                                : nullptr;
    if ((pattern == nullptr && key != "line") || !line_.substr(at_++).starts_with('='))
      fail(start,
           fmt::format("expected kernel=, file=, line= or allocation=, not '{}'", excerpt(key)));
    if (pattern != nullptr ? pattern->has_value() : rule.line.has_value())
      fail(start, fmt::format("{}= is given twice", key));
    const size_t valueStart = at_;
    const std::string value = takeValue();
    if (pattern != nullptr) {
      *pattern = value;
      return;
    }
    const u64 line = toUnsigned(value).value_or(0);
    if (line == 0 || line > std::numeric_limits<u32>::max())
      fail(valueStart, fmt::format("'{}' is not a line's number", excerpt(value)));
    rule.line = static_cast<u32>(line);
  }

  const std::string& path_;
  const size_t number_;
  const std::string_view line_;
  size_t at_ = 0;
};

}  // namespace

void Suppressions::read(const std::string& path) {
  size_t number = 0;
  for (const std::string& line : readLines(path, kMaxFileBytes)) {
    if (std::optional<Rule> rule = LineParser(path, ++number, line).parse())
      rules_.push_back(*std::move(rule));
  }
}

bool Suppressions::cover(const Finding& finding) const {
  const KindInfo& kind = infoOf(finding.kind);
  return finding.kind != Kind::Incomplete && std::ranges::any_of(rules_, [&](const Rule& rule) {
           return (rule.what == "*" || rule.what == kind.name || rule.what == kind.tool) &&
                  (!rule.allocation || matches(*rule.allocation, finding.subject.description)) &&
                  std::ranges::any_of(finding.events,
                                      [&](const Event& event) { return covers(rule, event); });
         });
}

}  // namespace margay::tools::check
