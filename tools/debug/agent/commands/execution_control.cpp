#include "tools/debug/agent/commands/execution_control.h"

#include <utility>

#include "emulator/base/numbers.h"
#include "tools/debug/agent/commands/changes.h"
#include "tools/debug/agent/commands/focus.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

using Outcome = Replay::Outcome;

u64 parseRepeats(std::string_view text) {
  const u64 count = text.empty() ? 1 : toUnsigned(text).value_or(0);
  if (count == 0) throw CommandError(fmt::format("'{}' is not a number of steps", printable(text)));
  return count;
}

u64 clusterOf(const machine::Launch& launch, u64 block) {
  const Dim3 id = launch.grid.at(block), size = launch.cluster, grid = launch.grid;
  return numberIn({grid.x / size.x, grid.y / size.y, grid.z / size.z},
                  {id.x / size.x, id.y / size.y, id.z / size.z});
}

bool sameCall(const Frame& a, const Frame& b) {
  return a.function == b.function && a.copy == b.copy && a.depth == b.depth;
}

/// How many frames, from the kernel's inwards, are at the same lines in both.
size_t sharedFrames(std::span<const Frame> a, std::span<const Frame> b) {
  const auto same = [](const Frame& x, const Frame& y) {
    return sameCall(x, y) && x.line == y.line && x.file == y.file;
  };
  return static_cast<size_t>(std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend(), same).first -
                             a.rbegin());
}

/// The number of the frame that has `outer` others around it. A line may begin with an inlined
/// function, but a thread that is in a real call is shown there.
u32 frameToShow(const std::vector<Frame>& frames, size_t outer) {
  size_t number = frames.size() - 1 - std::min(outer, frames.size() - 1);
  while (frames[number].depth != frames[0].depth) --number;
  return static_cast<u32>(number);
}

}  // namespace

bool ExecutionControl::execute(std::string_view command, std::string_view arguments) {
  if (command == "continue") {
    proceed(true);
  } else if (command == "reverse-continue") {
    stop_.select(0);
    continueBack();
  } else if (command == "reverse-stepi") {
    stop_.select(0);
    for (u64 count = parseRepeats(arguments); count != 0 && !link_.interrupt && stepBack();)
      --count;
  } else if (command == "cuda") {
    travelTo(parseFocus(arguments, replay_.launch(), stop_.focus));
  } else if (command.starts_with("step") || command.starts_with("next") || command == "finish") {
    Triggers triggers = arm();
    for (u64 count = parseRepeats(arguments); count != 0; --count) {
      if (!(command == "step" && enterInlined()) && !step(triggers, goalOf(command))) break;
    }
  } else {
    return false;
  }
  return true;
}

Triggers ExecutionControl::arm() {
  const std::lock_guard lock(link_.mutex);
  return {link_.breakpoints, replay_};
}

void ExecutionControl::proceed(bool mayLeave, u64 steps) {
  Triggers triggers = arm();
  const auto timeIsUp = [&] {
    if (--steps == 0) link_.interrupt = true;
    return false;
  };
  advance(triggers, StopsAt::All, timeIsUp, mayLeave && triggers.spent());
}

/// Returns whether it arrived. If not, it has said why.
bool ExecutionControl::advance(Triggers& triggers, StopsAt stopsAt,
                               const std::function<bool()>& arrived, bool mayLeave) {
  if (replay_.fault()) std::rethrow_exception(replay_.fault());
  stop_.select(0);
  bool there = false, hit = false;
  const Outcome outcome = replay_.advance(
      [&] {
        there = arrived();
        hit = confirm(triggers.check(), stopsAt);
        return there || hit || link_.interrupt;
      },
      mayLeave);
  left_ = outcome == Outcome::Idle || outcome == Outcome::Ended;
  if (left_) return false;
  if (outcome == Outcome::Faulted) {
    reportFault();
  } else if (there && !hit) {
    return true;
  } else if (!hit) {
    link_.interrupt = false;
    stop_.focus = replay_.now().first();
    stop_.print("Interrupted\n");
  }
  showPlace(true);
  return false;
}

bool ExecutionControl::confirm(const std::vector<Hit>& hits, StopsAt stopsAt) {
  const bool applies = stopsAt == StopsAt::All || replay_.now().has(stop_.focus);
  bool stops = false;
  for (const Hit& hit : hits) {
    if (!hit.watch && !applies) continue;
    const std::lock_guard lock(link_.mutex);
    Breakpoint* point = link_.breakpoints.find(hit.number);
    if (point == nullptr || !point->enabled) continue;
    ++point->hits;
    if (point->ignored != 0) {
      --point->ignored;
      continue;
    }
    const Thread stepped = stop_.focus;
    announce(hit);
    if (!hit.watch && point->condition.empty() && replay_.now().has(stepped)) stop_.focus = stepped;
    if (point->temporary) link_.breakpoints.remove(hit.number);
    stops = true;
  }
  return stops;
}

void ExecutionControl::announce(const Hit& hit) {
  const std::lock_guard lock(link_.mutex);
  const Breakpoint* point = link_.breakpoints.find(hit.number);
  if (point != nullptr && hit.number != 0)
    stop_.print("{}: {}\n{}", point->title(), point->where(), hit.text);
  stop_.focus = replay_.find(hit.thread) != nullptr ? hit.thread : replay_.now().first();
  stop_.select(hit.frame);
}

void ExecutionControl::reportFault() {
  try {
    std::rethrow_exception(replay_.fault());
  } catch (const machine::Fault& fault) {
    stop_.print("Fault: {}\n", fault.what());
  }
  stop_.focus = replay_.suspect();
  if (replay_.find(stop_.focus) == nullptr) stop_.focus = {replay_.blocks().begin()->first};
}

ExecutionControl::Goal ExecutionControl::goalOf(std::string_view command) {
  const DebuggedKernel& kernel = stop_.kernel();
  const bool over = command.starts_with("next");
  const bool byLine = !command.ends_with('i') && kernel.hasLine(stop_.pc());
  std::vector<Frame> start = stop_.view().frames();
  if (command == "finish" || command == "next")
    start.erase(start.begin(), start.begin() + stop_.frameNumber);
  if (command == "finish") {
    if (start.size() == 1)
      throw CommandError("the thread is in the kernel itself, which has no caller");
    return [this, start]() -> std::optional<u32> {
      const std::vector<Frame> now = stop_.view().frames();
      if (now.size() >= start.size() && sharedFrames(now, start) >= start.size() - 1 &&
          sameCall(now[now.size() - start.size()], start[0]))
        return std::nullopt;
      return frameToShow(now, start.size() - 2);
    };
  }
  if (!command.ends_with('i') && kernel.ir.files.empty())
    stop_.print("[No line table, so this is one instruction: {}]\n", kLineInfoHint);
  return [this, start, over, byLine]() -> std::optional<u32> {
    const std::vector<Frame> now = stop_.view().frames();
    if (over && now[0].depth > start[0].depth) return std::nullopt;
    if (!byLine) return 0;
    const size_t shared = sharedFrames(now, start);
    const bool stays = shared == start.size() && (over || shared == now.size());
    if (stays || now[0].file.empty()) return std::nullopt;
    return frameToShow(now, shared);
  };
}

/// Where a line begins with an inlined function, a step into that runs nothing.
bool ExecutionControl::enterInlined() {
  if (stop_.frameNumber == 0 || stop_.frame().depth != stop_.view().frames()[0].depth) return false;
  stop_.select(stop_.frameNumber - 1);
  showPlace(true);
  return true;
}

/// Returns whether another step may follow.
bool ExecutionControl::step(Triggers& triggers, const Goal& goal) {
  const Thread thread = stop_.focus;
  const ThreadView view = stop_.view();
  const Frame start = stop_.frame();
  std::optional<u32> shown;
  // A thread that is not active has yet to begin its instruction, unless it waits in it.
  bool begun = replay_.now().has(thread) || view.strand()->state != machine::Strand::State::Ready;
  const size_t before = stop_.text.size();
  Changes changes(stop_);
  const bool arrived = advance(triggers, StopsAt::FocusWarp, [&] {
    changes.noteWrites();
    if (!replay_.now().has(thread)) return view.pc() == kExited;
    return std::exchange(begun, true) && (shown = goal()).has_value();
  });
  const std::string reason = stop_.text.substr(before);
  stop_.text.resize(before);
  changes.show(true);
  stop_.text += reason;
  if (left_) stop_.print("[{} has ended]\n", displayName(stop_.kernel().ir.name));
  if (!arrived) return false;
  const bool exited = !replay_.now().has(thread);
  if (exited) {
    stop_.print("[{} has exited]\n", view.name());
    stop_.focus = replay_.now().first();
  }
  if (!exited) stop_.select(*shown);
  const Frame place = stop_.frame();
  const bool moved = exited || place.function != start.function || place.file != start.file;
  if (!moved && place.line != start.line) showSourceLine(stop_, place);
  showPlace(moved);
  return !exited;
}

/// After a fault, the first step back is to just before the instruction that caused it.
bool ExecutionControl::stepBack() {
  const Thread thread = stop_.focus;
  const u64 start = replay_.now().time;
  const u32 line = stop_.view().pc() != kExited ? stop_.kernel().origin(stop_.pc()).line : 0;
  Changes changes(stop_);
  const auto active = [&] {
    return replay_.now().has(thread) ? std::optional(replay_.now().time) : std::nullopt;
  };
  if (replay_.fault() && active()) {
    replay_.seek(start);
  } else if (!replay_.seekLatest(active, replay_.blockStart(thread.block))) {
    replay_.seek(start);
    stop_.print("[The history of {} begins here]\n", stop_.view().name());
    return false;
  }
  changes.show(false);
  if (stop_.kernel().origin(stop_.pc()).line != line) showSourceLine(stop_, stop_.frame());
  showPlace(false);
  return true;
}

/// A watchpoint stops before the instruction that made the change.
void ExecutionControl::continueBack() {
  Triggers triggers = arm();
  const u64 start = replay_.now().time;
  std::optional<Hit> latest;
  const auto triggered = [&]() -> std::optional<u64> {
    std::optional<u64> time;
    for (Hit& hit : triggers.check()) {
      const u64 when = replay_.now().time - (hit.watch ? 1 : 0);
      if (when >= start) continue;
      latest = std::move(hit);
      time = when;
    }
    return time;
  };
  if (replay_.seekLatest(triggered, 0)) {
    announce(*latest);
  } else {
    replay_.seek(0);
    stop_.focus = replay_.now().first();
    stop_.print("[The history of this launch begins here]\n");
  }
  showPlace(true);
}

/// Warps run one at a time. So for one that is not under way, the launch moves to the trace
/// position when the thread reaches the instruction in focus, or else to the thread's start.
void ExecutionControl::travelTo(Thread thread) {
  const u32 frame = stop_.frameNumber;
  const ir::OriginId from = stop_.view().pc();
  stop_.select(0);
  // A thread that is at the same instruction is seen in the same frame.
  const auto arrive = [&] {
    stop_.focus = thread;
    if (stop_.view().pc() == from && frame < stop_.view().frames().size()) stop_.select(frame);
    showPlace(true);
  };
  const WarpState* warp = replay_.find(thread);
  if (warp != nullptr && (warp->started || replay_.fault())) return arrive();
  const DebuggedKernel& kernel = stop_.kernel();
  const ThreadView view(replay_, thread);
  const u32 site = kernel.siteOf[stop_.pc()];
  const u64 start = replay_.now().time, cluster = clusterOf(replay_.launch(), thread.block);
  const bool past = warp == nullptr && cluster < replay_.nextCluster();
  if (past) replay_.rewindToCluster(cluster);
  if (replay_.fault()) throw CommandError(view.name() + " had not started at the fault");
  std::optional<u64> first;
  const auto arrived = [&] {
    return replay_.now().has(thread) &&
           (kernel.siteOf[replay_.now().origin] == site || kernel.writesSurfaces);
  };
  const Outcome outcome = replay_.advance([&] {
    if (!first && replay_.now().has(thread)) first = replay_.now().time;
    return arrived() || (first && view.pc() == kExited) || link_.interrupt;
  });
  if (outcome != Outcome::Paused || !arrived()) {
    replay_.seek(first.value_or(start));
    if (!first)
      throw CommandError(view.name() + " was not reached, because of a fault or an interrupt");
    stop_.print("[It did not reach the same instruction, so it is at its first]\n");
  }
  stop_.print("[The launch has gone {} to that thread's turn]\n", past ? "back" : "on");
  arrive();
}

void ExecutionControl::showPlace(bool withFunction) {
  stop_.listedFile.clear();
  const ir::OriginId pc = stop_.view().pc();
  if (pc == kExited) return stop_.print("[{} has exited]\n", stop_.view().name());
  if (withFunction) {
    stop_.print("{} in {}\n", stop_.view().name(), placeText(stop_.frame()));
    showSourceLine(stop_, stop_.frame());
  }
  const TracePosition& now = replay_.now();
  stop_.print("=> {}  [{}]\n", instructionText(stop_.kernel(), pc),
              now.has(stop_.focus) ? fmt::format("lanes {:#010x}", now.lanes) : "waiting");
}

}  // namespace margay::tools::debug
