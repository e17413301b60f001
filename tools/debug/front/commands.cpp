#include "tools/debug/front/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "emulator/base/text.h"
#include "tools/debug/expression/expression.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

struct Entry {
  std::string_view name, arguments, help;
  bool repeats = false;
};

constexpr Entry kCommands[] = {
    {"run", "", "Start the program, or start it again"},
    {"starti", "", "The same, and stop at the first instruction of its first kernel"},
    {"continue", "", "Go on until the next stop", true},
    {"stepi", "[N]", "Run one instruction of the thread in focus", true},
    {"nexti", "[N]", "The same, but run a call to its end", true},
    {"step", "[N]", "Run to another source line", true},
    {"next", "[N]", "The same, but run calls to their ends", true},
    {"finish", "", "Run until the frame's function returns", true},
    {"reverse-stepi", "[N]", "Undo one instruction of the thread in focus", true},
    {"reverse-continue", "", "Go back to the previous stop in this launch", true},
    {"break", "LOCATION [if EXPR]",
     "Stop at a kernel or function, [FILE:]LINE, or *[FUNCTION+]ADDRESS"},
    {"tbreak", "LOCATION [if EXPR]", "The same, once"},
    {"watch", "EXPR [if EXPR]", "Stop when memory or a register changes"},
    {"condition", "N [EXPR]", "Stop at a breakpoint only for threads in which EXPR holds"},
    {"ignore", "N COUNT", "Pass over a breakpoint's next hits"},
    {"delete", "[N]...", "Delete these breakpoints, or all"},
    {"disable", "[N]...", "Turn them off"},
    {"enable", "[N]...", "Turn them on"},
    {"backtrace", "", "Show the calls that the thread is in"},
    {"frame", "[N]", "Show or choose the frame whose lines and variables are meant"},
    {"up", "[N]", "Choose the caller's frame", true},
    {"down", "[N]", "Choose the callee's frame", true},
    {"list", "[[FILE:]LINE]", "Show source lines", true},
    {"disassemble", "[/s] [FUNCTION]", "Show instructions; with /s, among their source lines"},
    {"explain", "[INSTRUCTION]", "Say what an instruction does; by default, the next"},
    {"print", "[/FORMAT] EXPR[@COUNT]", "Show a value. A format is x, d, u, t, f or c"},
    {"whatis", "EXPR", "Show its type"},
    {"display", "[/FORMAT] [EXPR]", "Print it at each stop"},
    {"undisplay", "[N]...", "Print these no longer, or none"},
    {"lanes", "[/FORMAT] EXPR", "Show a value in each lane of the warp"},
    {"x", "[/COUNT FORMAT SIZE] ADDRESS", "Show memory, as in x/8fw (@shared float*)0x400"},
    {"set", "PLACE = EXPR", "Change a register or memory"},
    {"cuda", "[block B] [thread T]", "Show or change the focus; also by `warp W` and `lane L`"},
    {"info breakpoints", "", "List breakpoints and watchpoints"},
    {"info args", "", "Show the function's parameters"},
    {"info locals", "", "Show its local variables, in a build with -G"},
    {"info registers", "[REGISTER]...", "Show all of the thread's, or these in each lane"},
    {"info predicates", "", "Show the predicates and the CC flags, as masks of lanes"},
    {"info reconvergence", "", "Show where the parts of a divergent warp are"},
    {"info constants", "", "Name and show the slots of the constant banks"},
    {"info cuda kernels", "", "Describe the launch"},
    {"info cuda blocks", "", "List its blocks"},
    {"info cuda threads", "", "List the threads of those under way"},
    {"info cuda warps", "", "List the warps of the block in focus"},
    {"info cuda lanes", "", "List the lanes of the warp in focus"},
    {"info cuda barriers", "", "Show which warps wait at which barrier"},
    {"echo", "[TEXT]", "Print it, with a new line for each \\n"},
    {"kill", "", "End the program"},
    {"help", "[COMMAND]", "Show this list, or part of it"},
    {"quit", "", "End the program and the debugger"},
};

constexpr std::pair<std::string_view, std::string_view> kAliases[] = {{"r", "run"},
                                                                      {"c", "continue"},
                                                                      {"cont", "continue"},
                                                                      {"si", "stepi"},
                                                                      {"ni", "nexti"},
                                                                      {"s", "step"},
                                                                      {"n", "next"},
                                                                      {"b", "break"},
                                                                      {"d", "delete"},
                                                                      {"l", "list"},
                                                                      {"rsi", "reverse-stepi"},
                                                                      {"rc", "reverse-continue"},
                                                                      {"i", "info"},
                                                                      {"bt", "backtrace"},
                                                                      {"where", "backtrace"},
                                                                      {"disas", "disassemble"},
                                                                      {"exit", "quit"},
                                                                      {"br", "break"},
                                                                      {"e", "explain"},
                                                                      {"w", "watch"}};

/// The words that begin with `start` and may follow `path`, which is empty or ends in a space.
std::vector<std::string> nextWords(std::string_view path, std::string_view start) {
  std::set<std::string> words;
  for (const Entry& entry : kCommands) {
    if (!entry.name.starts_with(path)) continue;
    std::string_view rest = entry.name.substr(path.size());
    if (rest.starts_with(start)) words.emplace(takeWord(rest));
  }
  return {words.begin(), words.end()};
}

/// `rest` is what follows the word.
std::string expand(const std::string& path, std::string_view word, std::string_view rest) {
  if (path.empty() && word == "f") return trim(rest).empty() ? "finish" : "frame";
  if (path == "info " && word == "r") return "registers";
  for (const auto& [alias, name] : kAliases) {
    if (path.empty() && word == alias) return std::string(name);
  }
  const std::vector<std::string> words = nextWords(path, word);
  if (std::ranges::count(words, word) != 0) return std::string(word);
  if (words.size() == 1) return words[0];
  const std::string typed = path + printable(word);
  if (words.empty()) throw CommandError(fmt::format("unknown command '{}'; try help", typed));
  throw CommandError(fmt::format("'{}' could be: {}", trim(typed), fmt::join(words, ", ")));
}

/// Takes words until they name a command or run out. `path` gets them in full.
const Entry* takeCommand(std::string_view& line, std::string& path) {
  while (!(line = trim(line)).empty()) {
    const std::string_view word = line.substr(0, std::max<size_t>(line.find_first_of(" \t/"), 1));
    line.remove_prefix(word.size());
    path += expand(path, word, line);
    const Entry* entry = std::ranges::find(kCommands, path, &Entry::name);
    if (entry != std::end(kCommands)) return entry;
    path += ' ';
  }
  return nullptr;
}

}  // namespace

ParsedCommand parseCommand(std::string_view line) {
  std::string path;
  const Entry* entry = takeCommand(line, path);
  if (entry == nullptr)
    throw CommandError(
        fmt::format("{}what? One of: {}", path, fmt::join(nextWords(path, ""), ", ")));
  line = trim(line);
  if (entry->arguments.empty() && !line.empty())
    throw CommandError(fmt::format("{} takes no argument", entry->name));
  return {entry->name, line, entry->repeats};
}

std::string helpOn(std::string_view topic) {
  std::string path, text;
  const Entry* only = takeCommand(topic, path);
  for (const Entry& entry : kCommands) {
    if (only != nullptr ? &entry != only : !entry.name.starts_with(path)) continue;
    const auto* alias = std::ranges::find(kAliases, entry.name, [](auto& a) { return a.second; });
    text +=
        fmt::format("{:<31} {}{}\n", fmt::format("{} {}", entry.name, entry.arguments), entry.help,
                    alias != std::end(kAliases) ? fmt::format(" ({})", alias->first) : "");
  }
  return text;
}

std::vector<std::string> completions(std::string_view line, const std::vector<std::string>& names) {
  const std::string_view last = line.substr(line.find_last_of(" \t") + 1);
  line.remove_suffix(last.size());
  std::string path;
  try {
    const Entry* entry = takeCommand(line, path);
    if (entry == nullptr) return nextWords(path, last);
    if (entry->name == "help") return nextWords("", last);
  } catch (const CommandError&) {
    return {};
  }
  std::vector<std::string> fitting;
  std::ranges::copy_if(names, std::back_inserter(fitting),
                       [&](const std::string& name) { return name.starts_with(last); });
  return fitting;
}

}  // namespace margay::tools::debug
