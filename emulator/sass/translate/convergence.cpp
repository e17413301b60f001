#include "emulator/sass/translate/convergence.h"

#include <utility>

namespace margay::sass {
namespace {

using Kind = Control::Kind;

/// In instructions, beyond the size of the code itself.
constexpr u64 kInliningAllowance = 60'000;
/// Regions nest no deeper than there are barriers, so each step lies in few.
constexpr size_t kMaxVisitsPerStep = 64;

std::vector<std::vector<u32>> calleesOf(const std::vector<Routine>& routines) {
  std::vector<std::vector<u32>> callees;
  for (const Routine& routine : routines) {
    std::vector<u32>& list = callees.emplace_back();
    for (const Step& step : routine.steps) {
      list.insert(list.end(), step.callees.begin(), step.callees.end());
    }
  }
  return callees;
}

}  // namespace

Convergence::Convergence(const std::vector<Routine>& routines)
    : routines_(routines),
      graph_(calleesOf(routines)),
      inlinesAll_(fitsInlined()),
      effects_(routines.size()) {
  for (const std::vector<u32>& component : graph_.components()) {
    Effects all{.splits = !inlinesAll_ || isRecursive(component[0])};
    for (const u32 index : component) {
      for (const Step& step : routines[index].steps) all.add(effectsOf(routines[index], step));
    }
    for (const u32 index : component) effects_[index] = all;
  }
}

bool Convergence::fitsInlined() const {
  u64 limit = kInliningAllowance;
  for (const Routine& routine : routines_) limit += routine.steps.size();
  std::vector<u64> sizes(routines_.size());
  u64 total = 0;
  for (const std::vector<u32>& component : graph_.components()) {
    for (const u32 index : component) {
      u64 size = routines_[index].steps.size() + 1;
      for (const u32 callee : graph_.callees(index)) size += sizes[callee];
      if (size > limit) return false;
      (index == 0 || isRecursive(index) ? total : sizes[index]) += size;
    }
  }
  return total <= limit;
}

Convergence::Effects Convergence::effectsOfCallees(const Step& step) const {
  Effects effects;
  for (const u32 callee : step.callees) effects.add(effects_[callee]);
  return effects;
}

Convergence::Effects Convergence::effectsOf(const Routine& routine, const Step& step) const {
  Effects effects = effectsOfCallees(step);
  effects.yields |= step.control.yields;
  effects.blocks |= step.control.blocks;
  for (const u32 target : step.targets) {
    effects.splits |= routine.steps[target].fetched.address() <= step.fetched.address();
  }
  return effects;
}

/// Walks from a BSSY to its BSYNCs. It stops early if some threads may never reach them.
Convergence::Region Convergence::explore(const Routine& routine, u32 gather,
                                         std::vector<u32>& seenFrom, size_t& budget) const {
  const u32 barrier = routine.steps[gather].control.barrier;
  std::vector<u32> open{routine.steps[gather].next};
  Region region;
  s64 edgesFromOutside = 0;
  region.effects.escapes = routine.steps[gather].control.conditional;
  while (!open.empty() && !region.effects.escapes) {
    const u32 index = open.back();
    open.pop_back();
    --edgesFromOutside;
    if (std::exchange(seenFrom[index], gather) == gather) continue;
    if (budget-- == 0) {
      throw CodeError(CodeError::Kind::Unsupported,
                      "the convergence barriers of " + routine.function.name + " do not nest");
    }
    const Step& step = routine.steps[index];
    const Control& control = step.control;
    edgesFromOutside += step.predecessors;
    const bool ours =
        control.kind >= Kind::Gather && control.kind <= Kind::Leave && control.barrier == barrier;
    if (ours && control.kind == Kind::Meet && !control.conditional) {
      region.ends.push_back(index);
      continue;
    }
    region.effects.add(effectsOf(routine, step));
    region.effects.gathersWarp |= control.gathersWarp;
    region.effects.escapes = ours || control.kind == Kind::Return;
    for (const u32 successor : step.successors()) open.push_back(successor);
  }
  region.hasOtherEntries = edgesFromOutside != 0;
  return region;
}

Meeting Convergence::meetingAfter(u32 routine, const Effects& effects) const {
  if (effects.escapes) return {};
  const bool allCome = !effects.yields && !effects.blocks;
  // In a recursive function, ptxas checks for divergence before it relies on lock-step.
  return {.isExact = allCome,
          .mustWait = allCome && effects.splits && !isRecursive(routine),
          .merges = effects.gathersWarp,
          .flags = effects.yields ? ir::kMayYield : u16{0}};
}

std::map<u32, Meeting> Convergence::meetingsOfSteps(u32 index) const {
  const Routine& routine = routines_[index];
  std::map<u32, Meeting> meetings;
  std::vector<u32> seenFrom(routine.steps.size(), ir::kNone);
  size_t budget = routine.steps.size() * kMaxVisitsPerStep;
  for (u32 number = 0; number < routine.steps.size(); ++number) {
    const Step& step = routine.steps[number];
    if (!step.callees.empty()) meetings[number] = meetingAfter(index, effectsOfCallees(step));
    if (step.control.kind != Kind::Gather) continue;
    const Region region = explore(routine, number, seenFrom, budget);
    Meeting meeting = meetingAfter(index, region.effects);
    if (region.ends.size() != 1 || region.hasOtherEntries) {
      meeting.isExact = false;
      meeting.flags |= ir::kMayYield;
    }
    meetings[number] = meeting;
    for (const u32 end : region.ends) {
      Meeting& shared = meetings.try_emplace(end, meeting).first->second;
      shared.mustWait |= meeting.mustWait;
      shared.flags |= meeting.flags;
    }
  }
  return meetings;
}

/// An entry that some threads pop past, on their way to an outer one, cannot wait for them.
std::vector<Meeting> Convergence::meetingsOfStacks(u32 index) const {
  const Routine& routine = routines_[index];
  std::vector<Effects> inside(routine.stackBelow.size());
  for (const Step& step : routine.steps) {
    inside[step.stack].add(effectsOf(routine, step));
    if (step.popped == 0 && step.control.kind != Kind::Return) continue;
    for (u32 stack = step.stack; stack != step.popped; stack = routine.stackBelow[stack])
      inside[stack].escapes = true;
    if (step.control.token == Control::Token::Continue) inside[step.popped].escapes = true;
  }
  std::vector<Meeting> meetings(inside.size());
  for (auto stack = static_cast<u32>(inside.size()); stack-- > 1;) {
    inside[routine.stackBelow[stack]].add(inside[stack]);
    meetings[stack] = meetingAfter(index, inside[stack]);
  }
  return meetings;
}

}  // namespace margay::sass
