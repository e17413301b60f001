#include "tools/debug/front/debugger.h"

#include <fmt/core.h>

#include <cstdlib>

#include "emulator/base/text.h"
#include "runtime/config/options.h"
#include "tools/debug/front/commands.h"
#include "tools/debug/front/inferior.h"
#include "tools/debug/front/terminal.h"
#include "tools/explain/explain.h"
#include "tools/source/source_files.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

void echo(std::string_view text) {
  for (size_t end = 0; (end = text.find("\\n")) != text.npos; text.remove_prefix(end + 2))
    fmt::print(stderr, "{}\n", printable(text.substr(0, end)));
  fmt::print(stderr, "{}", printable(text));
}

class Debugger {
 public:
  explicit Debugger(const std::function<int()>& program)
      : inferior_(program, breakpoints_, names_) {}

  int run(const Script& script) {
    for (const std::string& line : script.commands) {
      if (!quitting_ && !trim(line).empty()) execute(line);
    }
    if (!script.batch && !quitting_) converse();
    return inferior_.exitStatus().value_or(script.batch && failed_ ? 1 : 0);
  }

 private:
  void converse() {
    const std::unique_ptr<Terminal> terminal = Terminal::open(names_);
    if (!terminal) {
      return fmt::print(stderr,
                        "margay: there is no terminal for the prompt\n"
                        "  Give the commands with --batch and -ex COMMAND or -x FILE.\n");
    }
    for (std::optional<std::string> line; !quitting_ && (line = terminal->readLine());) {
      if (line->empty()) line = repeated_;
      if (!line->empty()) execute(*line);
    }
  }

  void execute(std::string_view line) {
    if (trim(line).starts_with('#')) return;
    repeated_.clear();
    try {
      const ParsedCommand command = parseCommand(line);
      if (command.repeats) repeated_ = command.name == "list" ? command.name : line;
      dispatch(command.name, command.arguments);
      failed_ = false;
    } catch (const CommandError& error) {
      fmt::print(stderr, "margay: {}\n", error.what());
      failed_ = true;
    }
  }

  void dispatch(std::string_view name, std::string_view arguments) {
    if (name == "quit") {
      quitting_ = true;
    } else if (name == "help") {
      fmt::print(stderr, "{}", helpOn(arguments));
    } else if (name == "echo") {
      echo(arguments);
    } else if (name == "run" || name == "starti") {
      start(name == "starti");
    } else if (!inferior_.stopped()) {
      fmt::print(stderr, "{}", withoutKernel(name, arguments));
    } else if (name == "kill") {
      inferior_.kill();
      fmt::print(stderr, "[The program was killed]\n");
    } else {
      inferior_.ask(name, arguments);
      reportUnreached();
    }
  }

  /// The breakpoint of `starti` has number 0, and names no function.
  void start(bool stopAtOnce) {
    if (stopAtOnce) breakpoints_.all.push_back({.temporary = true});
    inferior_.run();
    breakpoints_.remove(0);
    reportUnreached();
  }

  std::string withoutKernel(std::string_view name, std::string_view arguments) {
    if (auto text = breakpoints_.execute(name, arguments, {})) return std::move(*text);
    if (name != "explain" || arguments.empty())
      throw CommandError(
          fmt::format("{} needs a stopped kernel: use break and run, or starti", name));
    try {
      return explain::explainInstruction(arguments, {});
    } catch (const CodeError& error) {
      throw CommandError(error.what());
    }
  }

  void reportUnreached() const {
    for (const Breakpoint& point : breakpoints_.all) {
      if (point.found || !point.enabled || !inferior_.exitStatus()) continue;
      const bool isLine = point.kind == Breakpoint::Kind::Line;
      fmt::print(stderr, "[{}: no kernel that ran has {}{}{}]\n", point.title(), point.where(),
                 isLine ? "; " : "", isLine ? kLineInfoHint : "");
    }
  }

  Breakpoints breakpoints_;
  std::vector<std::string> names_;
  Inferior inferior_;
  std::string repeated_;
  bool quitting_ = false, failed_ = false;
};

}  // namespace

int debugProgram(const Script& script, const std::function<int()>& program) {
  const runtime::Options options = runtime::Options::fromEnvironment();
  setenv("MARGAY_ENGINE", options.seed ? "interp" : "jit", 0);
  if (options.timeout) {
    std::fputs("margay: there is no timeout in the debugger; Ctrl-C stops a kernel\n", stderr);
    unsetenv("MARGAY_TIMEOUT");
  }
  return Debugger(program).run(script);
}

}  // namespace margay::tools::debug
