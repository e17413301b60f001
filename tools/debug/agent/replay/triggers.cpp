#include "tools/debug/agent/replay/triggers.h"

#include <fmt/core.h>

#include <utility>

#include "emulator/base/symbol_name.h"
#include "emulator/machine/memory.h"
#include "tools/debug/expression/source_types.h"

namespace margay::tools::debug {

namespace {

using Kind = Breakpoint::Kind;

/// A kernel's breakpoint is at its start, or after a prologue that each thread runs once.
bool isFirstArrival(const Replay& replay) {
  const TracePosition& now = replay.now();
  return now.has({}) && (now.time == 1 || now.origin != replay.kernel().firstFrom(0));
}

}  // namespace

bool anyApplies(Breakpoints& table, const DebuggedKernel& kernel) {
  bool any = false;
  for (Breakpoint& point : table.all) {
    if (!point.enabled || (point.kind != Kind::Watch && kernel.locate(point).empty())) continue;
    point.found = any = true;
  }
  return any;
}

Triggers::Triggers(const Breakpoints& table, Replay& replay)
    : replay_(replay), lastTime_(replay.now().time) {
  for (const Breakpoint& point : table.all) {
    if (!point.enabled) continue;
    Trigger trigger{point, point.condition.empty() ? nullptr : parseExpression(point.condition)};
    if (point.kind == Kind::Watch) {
      trigger.watched = parseExpression(point.name);
      trigger.value = watchedValue(trigger);
      watches_.push_back(std::move(trigger));
      spent_ = false;
      continue;
    }
    trigger.oncePerLaunch =
        point.kind == Kind::Function && !trigger.condition &&
        (point.name.empty() || namesKernel(point.name, replay.kernel().ir.name));
    for (const BreakLocation& location : replay.kernel().locate(point)) {
      spent_ &= trigger.oncePerLaunch;
      places_.emplace(location.origin, std::pair(breaks_.size(), location.frame));
    }
    breaks_.push_back(std::move(trigger));
  }
}

std::vector<Hit> Triggers::check() {
  const TracePosition& now = replay_.now();
  const bool afresh = std::exchange(lastTime_, now.time) + 1 != now.time;
  std::vector<Hit> hits;
  for (Trigger& watch : watches_) {
    if (std::optional<Hit> hit = checkWatch(watch, afresh)) hits.push_back(std::move(*hit));
  }
  for (auto [place, end] = places_.equal_range(now.origin); place != end; ++place) {
    const auto [index, frame] = place->second;
    const Trigger& trigger = breaks_[index];
    if (trigger.oncePerLaunch && !isFirstArrival(replay_)) continue;
    for (const u32 lane : machine::Lanes(now.lanes)) {
      std::optional<Hit> hit = test(trigger, now.thread(lane), frame);
      if (!hit) continue;
      hits.push_back(std::move(*hit));
      break;
    }
  }
  return hits;
}

std::optional<Hit> Triggers::test(const Trigger& trigger, Thread thread, u32 frame) const {
  Hit hit{trigger.point.number, thread, trigger.point.kind == Kind::Watch, "", frame};
  if (!trigger.condition) return hit;
  try {
    const LexicalScope lexicalScope =
        frame != 0 ? ThreadView(replay_, thread).frames().at(frame).lexicalScope() : LexicalScope{};
    if (!decayed(trigger.condition(ThreadView(replay_, thread, lexicalScope))).holds())
      return std::nullopt;
  } catch (const CommandError& error) {
    hit.text = fmt::format("Its condition failed: {}\n", error.what());
  }
  return hit;
}

std::optional<Value> Triggers::watchedValue(const Trigger& trigger) const {
  const Breakpoint& point = trigger.point;
  if (!point.global && replay_.find(point.thread) == nullptr) return std::nullopt;
  try {
    return decayed(trigger.watched(ThreadView(replay_, point.thread, point.lexicalScope)));
  } catch (const CommandError&) {
    return std::nullopt;
  }
}

std::optional<Hit> Triggers::checkWatch(Trigger& trigger, bool afresh) const {
  const TracePosition& cause = replay_.previous();
  const Thread owner = trigger.point.thread;
  const bool ownersTurn = !trigger.point.global && cause.inWarpOf(owner);
  if (!afresh && trigger.value && replay_.writes().empty() && !ownersTurn) return std::nullopt;
  const std::optional<Value> old = std::exchange(trigger.value, watchedValue(trigger));
  const std::optional<Value>& value = trigger.value;
  if (afresh || !old || !value || old->bits == value->bits) return std::nullopt;

  Thread writer = cause.has(owner) ? owner : cause.first();
  for (const Replay::Write& write : replay_.writes()) {
    if (!value->place || !value->place->reg.empty() || write.space == ir::Space::Local) break;
    const u64 address = machine::resolve(value->place->space, value->place->address).address;
    if (address < write.address + write.size && write.address < address + value->type.bytes())
      writer = cause.thread(write.lane);
  }
  std::optional<Hit> hit = test(trigger, writer, 0);
  if (hit) hit->text += fmt::format("Old value = {}\nNew value = {}\n", old->text(), value->text());
  return hit;
}

}  // namespace margay::tools::debug
