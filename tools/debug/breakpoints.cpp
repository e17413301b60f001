#include "tools/debug/breakpoints.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

using Kind = Breakpoint::Kind;

u32 parsePosition(std::string_view text, std::string_view what) {
  const std::optional<u64> number = toUnsigned(trim(text));
  if (!number || *number > UINT32_MAX)
    throw CommandError(fmt::format("'{}' is not {}", printable(text), what));
  return static_cast<u32>(*number);
}

Breakpoint parseLocation(std::string_view text, const Here& here) {
  if (text.empty()) throw CommandError("break where? Give a kernel, FILE:LINE or *ADDRESS");
  if (text.starts_with('*')) {
    const size_t plus = text.rfind('+');
    const bool named = plus != text.npos;
    return {.kind = Kind::Address,
            .name = named ? std::string(trim(text.substr(1, plus - 1))) : here.function,
            .position = parsePosition(text.substr(named ? plus + 1 : 1), "an address")};
  }
  const size_t colon = text.rfind(':');
  const bool inFile = colon != text.npos && (colon == 0 || text[colon - 1] != ':');
  if (!inFile && !isDigit(text[0])) return {.name = std::string(text)};
  const std::string file(inFile ? text.substr(0, colon) : here.file);
  const u32 line = parsePosition(text.substr(inFile ? colon + 1 : 0), "a line number");
  if (line == 0) throw CommandError("lines count from 1");
  if (file.empty())
    throw CommandError("in which file? Write FILE:LINE, or *ADDRESS for an instruction");
  return {.kind = Kind::Line, .name = file, .position = line};
}

std::string checked(std::string_view expression) {
  if (!expression.empty()) parseExpression(expression);
  return std::string(expression);
}

std::string add(Breakpoints& table, Breakpoint point, std::string_view condition) {
  point.condition = checked(condition);
  point.number = ++table.lastNumber;
  table.all.push_back(point);
  return fmt::format("{}: {}\n", point.title(), point.where());
}

Breakpoint& numbered(Breakpoints& table, std::string_view word) {
  Breakpoint* point = table.find(toUnsigned(word).value_or(0));
  if (point == nullptr)
    throw CommandError(
        fmt::format("there is no breakpoint '{}'; see info breakpoints", printable(word)));
  return *point;
}

/// No number stands for all.
std::vector<u32> chosen(Breakpoints& table, std::string_view words) {
  std::vector<u32> numbers;
  for (const Breakpoint& point : table.all) {
    if (words.empty()) numbers.push_back(point.number);
  }
  while (!words.empty()) numbers.push_back(numbered(table, takeWord(words)).number);
  return numbers;
}

std::string list(const Breakpoints& table) {
  if (table.all.empty()) return "No breakpoints or watchpoints.\n";
  std::string text = "Num  Type        Enabled  Hits  Where\n";
  for (const Breakpoint& point : table.all) {
    text += fmt::format("{:<4} {:<11} {:<8} {:<5} {}{}{}\n", point.number,
                        point.kind == Kind::Watch ? "watchpoint" : "breakpoint",
                        !point.enabled    ? "no"
                        : point.temporary ? "once"
                                          : "yes",
                        point.hits, point.where(), point.found ? "" : " (pending)",
                        point.ignored != 0 ? fmt::format(" (ignores {})", point.ignored) : "");
  }
  return text;
}

/// gdb's scripts begin with these. Some ask for what is always so here.
void changeSetting(Breakpoints& table, std::string_view arguments) {
  std::string words;
  while (!arguments.empty())
    words += fmt::format("{}{}", words.empty() ? "" : " ", takeWord(arguments));
  if (words == "pagination off" || words == "confirm off" || words == "breakpoint pending on")
    return;
  const bool stops =
      words == "cuda break_on_launch application" || words == "cuda break_on_launch all";
  if (!stops && words != "cuda break_on_launch none") {
    throw CommandError(
        fmt::format("the setting '{}' is not supported. To change a value, write set "
                    "PLACE = VALUE, such as set $R0 = 5",
                    printable(words)));
  }
  std::erase_if(table.all, [](const Breakpoint& point) {
    return point.kind == Kind::Function && point.name.empty();
  });
  if (stops) add(table, {}, "");
}

void addDisplay(Breakpoints& table, std::string_view arguments) {
  const std::string format(arguments.starts_with('/') ? takeWord(arguments) : "");
  if (format.empty() && arguments.empty()) return;
  parseExpression(splitRepeat(arguments).first);
  table.displays.push_back({++table.lastDisplay, format, std::string(arguments)});
}

void removeDisplays(Breakpoints& table, std::string_view words) {
  if (words.empty()) table.displays.clear();
  while (!words.empty()) {
    const std::string_view word = takeWord(words);
    const auto named = [&](const Display& display) { return display.number == toUnsigned(word); };
    if (std::erase_if(table.displays, named) == 0)
      throw CommandError(fmt::format("there is no display '{}'", printable(word)));
  }
}

}  // namespace

std::pair<std::string_view, std::string_view> splitCondition(std::string_view arguments) {
  const size_t at = std::min(arguments.find(" if "), arguments.find(" if("));
  if (arguments.ends_with(" if")) throw CommandError("expected a condition after 'if'");
  if (at == arguments.npos) return {arguments, ""};
  return {trim(arguments.substr(0, at)), trim(arguments.substr(at + 3))};
}

std::string Breakpoint::title() const {
  return fmt::format("{} {}", kind == Kind::Watch ? "Watchpoint" : "Breakpoint", number);
}

std::string Breakpoint::where() const {
  std::string text = displayName(name);
  if (kind == Kind::Line) text += fmt::format(":{}", position);
  if (kind == Kind::Address)
    text = fmt::format("*{}{}{:#x}", text, name.empty() ? "" : "+", position);
  if (text.empty()) text = "the start of any kernel";
  return condition.empty() ? text : text + " if " + printable(condition);
}

Breakpoint* Breakpoints::find(u64 number) {
  const auto found = std::ranges::find(all, number, &Breakpoint::number);
  return found != all.end() ? &*found : nullptr;
}

void Breakpoints::remove(u32 number) {
  std::erase_if(all, [&](const Breakpoint& point) { return point.number == number; });
}

std::optional<std::string> Breakpoints::execute(std::string_view command,
                                                std::string_view arguments, const Here& here) {
  if (command == "info breakpoints") return list(*this);
  if (command == "break" || command == "tbreak") {
    const auto [location, condition] = splitCondition(arguments);
    Breakpoint point = parseLocation(location, here);
    point.temporary = command == "tbreak";
    return add(*this, point, condition);
  }
  if (command == "watch") {
    const auto [watched, condition] = splitCondition(arguments);
    parseExpression(watched);
    return add(*this, {.kind = Kind::Watch, .name = std::string(watched)}, condition);
  }
  if (command == "delete") {
    for (const u32 number : chosen(*this, arguments)) remove(number);
  } else if (command == "enable" || command == "disable") {
    for (const u32 number : chosen(*this, arguments)) find(number)->enabled = command == "enable";
  } else if (command == "condition") {
    Breakpoint& point = numbered(*this, takeWord(arguments));
    point.condition = checked(arguments);
  } else if (command == "ignore") {
    Breakpoint& point = numbered(*this, takeWord(arguments));
    point.ignored = parsePosition(arguments, "a count");
  } else if (command == "set" && arguments.find('=') == arguments.npos) {
    changeSetting(*this, arguments);
  } else if (command == "display") {
    addDisplay(*this, arguments);
  } else if (command == "undisplay") {
    removeDisplays(*this, arguments);
  } else {
    return std::nullopt;
  }
  return "";
}

}  // namespace margay::tools::debug
