#include "tools/debug/agent/session.h"

#include <algorithm>
#include <utility>

#include "emulator/base/text.h"
#include "emulator/machine/memory.h"
#include "tools/debug/agent/commands/execution_control.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

/// Enough to get past the start of a kernel, and into the loop that it hangs in.
constexpr u64 kStepsIntoHang = 1'000'000;

class Session {
 public:
  Session(PromptLink& link, Replay& replay) : link_(link), stop_{replay}, control_(link, stop_) {}

  void run(Reason reason) {
    if (reason == Reason::Hang) {
      link_.interrupt = false;
      control_.proceed(false, kStepsIntoHang);
      if (control_.left()) link_.interrupt = true;
    } else {
      control_.proceed(reason != Reason::Fault);
    }
    showDisplays();
    for (Reply reply{.names = names()}; !control_.left();) reply = obey(std::move(reply));
    const std::lock_guard lock(link_.mutex);
    dropOwnWatchpoints();
    link_.tell({std::move(stop_.text)});
  }

 private:
  Reply obey(Reply reply) {
    std::unique_lock lock(link_.mutex);
    reply.text = std::exchange(stop_.text, {});
    const Request request = link_.ask(std::move(reply));
    try {
      if (inspect(request.command, request.arguments)) return {};
      lock.unlock();
      if (!control_.execute(request.command, request.arguments))
        throw CommandError("the program's part of the debugger has no command " + request.command);
      showDisplays();
      return {.names = names()};
    } catch (const CommandError& error) {
      if (stop_.replay.find(stop_.focus) == nullptr) stop_.focus = stop_.replay.now().first();
      if (!stop_.text.empty() && !stop_.text.ends_with('\n')) stop_.text += '\n';
      return {.error = error.what()};
    }
  }

  /// Those that mean nothing here are passed over, but the one numbered `fresh` says why.
  void showDisplays(u32 fresh = 0) {
    if (control_.left()) return;
    const std::lock_guard lock(link_.mutex);
    for (const Display& display : link_.breakpoints.displays) {
      if (fresh != 0 && display.number != fresh) continue;
      const size_t before = stop_.text.size();
      try {
        stop_.print("{}: ", display.number);
        print(stop_, trim(display.format + ' ' + display.expression));
      } catch (const CommandError& error) {
        stop_.text.resize(before);
        if (fresh != 0) stop_.print("{}: <{}>\n", display.number, error.what());
      }
    }
  }

  bool inspect(std::string_view command, std::string_view arguments) {
    if (command == "watch") {
      watch(arguments);
      return true;
    }
    if (editTable(command, arguments)) return true;
    for (const auto family :
         {codeInspections, dataInspections, frameInspections, threadInspections}) {
      const auto found = std::ranges::find(family(), command, &Inspection::name);
      if (found == family().end()) continue;
      found->run(stop_, arguments);
      return true;
    }
    return false;
  }

  bool editTable(std::string_view command, std::string_view arguments) {
    const std::optional<std::string> text = link_.breakpoints.execute(command, arguments, here());
    if (!text) return false;
    anyApplies(link_.breakpoints, stop_.kernel());
    stop_.text += *text;
    if (command == "display") showDisplays(arguments.empty() ? 0 : link_.breakpoints.lastDisplay);
    if (command.ends_with("break") && !link_.breakpoints.all.back().found)
      stop_.print("[This kernel has no such place. It will apply to those that have]\n");
    return true;
  }

  Here here() const {
    if (stop_.view().pc() == kExited) return {};
    const Frame frame = stop_.frame();
    return {std::string(baseName(frame.file)), stop_.kernel().functionOf(frame.origin)};
  }

  /// What is in memory is watched at its present address.
  void watch(std::string_view arguments) {
    const auto [expression, condition] = splitCondition(arguments);
    const Value value = parseExpression(expression)(stop_.view());
    if (value.type.isCompound()) throw CommandError("watch one element or member at a time");
    const LexicalScope lexicalScope = stop_.frame().lexicalScope();
    link_.breakpoints.execute("watch", arguments, {});
    Breakpoint& point = link_.breakpoints.all.back();
    point.thread = stop_.focus;
    point.lexicalScope = lexicalScope;
    point.found = true;
    if (value.place && value.place->reg.empty() && value.place->space != ir::Space::Const) {
      const auto [space, address] = machine::resolve(value.place->space, value.place->address);
      const Type pointer{value.type.stored(), 1, space};
      point.name = fmt::format("*({}){:#x}", pointer.name(), address);
      point.global = space == ir::Space::Global;
    }
    if (!point.global) ownWatchpoints_.push_back(point.number);
    stop_.print("{}: {}\n", point.title(), point.where());
  }

  void dropOwnWatchpoints() {
    for (const u32 number : ownWatchpoints_) {
      if (link_.breakpoints.find(number) == nullptr) continue;
      stop_.print("[Watchpoint {} is deleted, since its thread has ended]\n", number);
      link_.breakpoints.remove(number);
    }
  }

  std::vector<std::string> names() const {
    if (control_.left()) return {};
    const DebuggedKernel& kernel = stop_.kernel();
    std::vector<std::string> all{"block", "thread", "warp", "lane", "threadIdx.x", "blockIdx.x"};
    for (const auto& [name, reg] : kernel.registersAt(0))
      all.push_back(name.starts_with('%') ? name : '$' + name);
    for (const std::string& function : kernel.ir.functions) {
      const std::string signature = displayName(function);
      const std::string plain = signature.substr(0, signature.find_first_of("(<"));
      all.push_back(plain.substr(plain.rfind(' ') + 1));
    }
    for (const std::string& file : kernel.ir.files) all.push_back(printable(baseName(file)));
    for (const Symbol& symbol : kernel.symbols) all.push_back(symbol.name);
    for (const debug_info::SourceVariable* variable : stop_.view().variables())
      all.push_back(printable(variable->name));
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

  PromptLink& link_;
  Stop stop_;
  ExecutionControl control_;
  std::vector<u32> ownWatchpoints_;
};

}  // namespace

u64 runSession(PromptLink& link, Replay& replay, Reason reason) {
  Session(link, replay).run(reason);
  return replay.nextCluster();
}

}  // namespace margay::tools::debug
