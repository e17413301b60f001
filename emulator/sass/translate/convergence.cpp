#include "emulator/sass/translate/convergence.h"

#include <utility>

namespace margay::sass {
namespace {

using Kind = Control::Kind;

/// In instructions, beyond the size of the code itself.
constexpr u64 kInliningAllowance = 60'000;
/// Regions nest no deeper than there are barriers, so each node lies in few.
constexpr size_t kMaxVisitsPerNode = 64;

std::vector<std::vector<u32>> calleesOf(const std::vector<Routine>& routines) {
  std::vector<std::vector<u32>> callees;
  for (const Routine& routine : routines) {
    std::vector<u32>& list = callees.emplace_back();
    for (const FlowNode& node : routine.nodes) {
      list.insert(list.end(), node.callees.begin(), node.callees.end());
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
      for (const FlowNode& node : routines[index].nodes) all.add(effectsOf(routines[index], node));
    }
    for (const u32 index : component) effects_[index] = all;
  }
}

bool Convergence::fitsInlined() const {
  u64 limit = kInliningAllowance;
  for (const Routine& routine : routines_) limit += routine.nodes.size();
  std::vector<u64> sizes(routines_.size());
  u64 total = 0;
  for (const std::vector<u32>& component : graph_.components()) {
    for (const u32 index : component) {
      u64 size = routines_[index].nodes.size() + 1;
      for (const u32 callee : graph_.callees(index)) size += sizes[callee];
      if (size > limit) return false;
      (index == 0 || isRecursive(index) ? total : sizes[index]) += size;
    }
  }
  return total <= limit;
}

Convergence::Effects Convergence::effectsOfCallees(const FlowNode& node) const {
  Effects effects;
  for (const u32 callee : node.callees) effects.add(effects_[callee]);
  return effects;
}

Convergence::Effects Convergence::effectsOf(const Routine& routine, const FlowNode& node) const {
  Effects effects = effectsOfCallees(node);
  effects.yields |= node.control.yields;
  effects.blocks |= node.control.blocks;
  for (const u32 target : node.targets) {
    effects.splits |= routine.nodes[target].fetched.address() <= node.fetched.address();
  }
  return effects;
}

/// Walks from a BSSY to its BSYNCs. It stops early if some threads may never reach them.
Convergence::Region Convergence::explore(const Routine& routine, u32 gather,
                                         std::vector<u32>& seenFrom, size_t& budget) const {
  const u32 barrier = routine.nodes[gather].control.barrier;
  std::vector<u32> open{routine.nodes[gather].next};
  Region region;
  s64 edgesFromOutside = 0;
  region.effects.escapes = routine.nodes[gather].control.conditional;
  while (!open.empty() && !region.effects.escapes) {
    const u32 index = open.back();
    open.pop_back();
    --edgesFromOutside;
    if (std::exchange(seenFrom[index], gather) == gather) continue;
    if (budget-- == 0) {
      throw CodeError(CodeError::Kind::Unsupported,
                      "the convergence barriers of " + routine.function.name + " do not nest");
    }
    const FlowNode& node = routine.nodes[index];
    const Control& control = node.control;
    edgesFromOutside += node.predecessors;
    const bool ours =
        control.kind >= Kind::Gather && control.kind <= Kind::Leave && control.barrier == barrier;
    if (ours && control.kind == Kind::Meet && !control.conditional) {
      region.ends.push_back(index);
      continue;
    }
    region.effects.add(effectsOf(routine, node));
    region.effects.gathersWarp |= control.gathersWarp;
    region.effects.escapes = ours || control.kind == Kind::Return;
    for (const u32 successor : node.successors()) open.push_back(successor);
  }
  region.hasOtherEntries = edgesFromOutside != 0;
  return region;
}

Join Convergence::joinAfter(u32 routine, const Effects& effects) const {
  if (effects.escapes) return {};
  const bool allCome = !effects.yields && !effects.blocks;
  // In a recursive function, ptxas checks for divergence before it relies on lock-step.
  return {.isExact = allCome,
          .mustWait = allCome && effects.splits && !isRecursive(routine),
          .merges = effects.gathersWarp,
          .flags = effects.yields ? ir::kMayYield : u16{0}};
}

std::map<u32, Join> Convergence::joinsOfNodes(u32 index) const {
  const Routine& routine = routines_[index];
  std::map<u32, Join> joins;
  std::vector<u32> seenFrom(routine.nodes.size(), ir::kNone);
  size_t budget = routine.nodes.size() * kMaxVisitsPerNode;
  for (u32 number = 0; number < routine.nodes.size(); ++number) {
    const FlowNode& node = routine.nodes[number];
    if (!node.callees.empty()) joins[number] = joinAfter(index, effectsOfCallees(node));
    if (node.control.kind != Kind::Gather) continue;
    const Region region = explore(routine, number, seenFrom, budget);
    Join join = joinAfter(index, region.effects);
    if (region.ends.size() != 1 || region.hasOtherEntries) {
      join.isExact = false;
      join.flags |= ir::kMayYield;
    }
    joins[number] = join;
    for (const u32 end : region.ends) {
      Join& shared = joins.try_emplace(end, join).first->second;
      shared.mustWait |= join.mustWait;
      shared.flags |= join.flags;
    }
  }
  return joins;
}

/// An entry that some threads pop past, on their way to an outer one, cannot wait for them.
std::vector<Join> Convergence::joinsOfStacks(u32 index) const {
  const Routine& routine = routines_[index];
  std::vector<Effects> inside(routine.stackBelow.size());
  for (const FlowNode& node : routine.nodes) {
    inside[node.stack].add(effectsOf(routine, node));
    if (node.popped == 0 && node.control.kind != Kind::Return) continue;
    for (u32 stack = node.stack; stack != node.popped; stack = routine.stackBelow[stack])
      inside[stack].escapes = true;
    if (node.control.token == Control::Token::Continue) inside[node.popped].escapes = true;
  }
  std::vector<Join> joins(inside.size());
  for (auto stack = static_cast<u32>(inside.size()); stack-- > 1;) {
    inside[routine.stackBelow[stack]].add(inside[stack]);
    joins[stack] = joinAfter(index, inside[stack]);
  }
  return joins;
}

}  // namespace margay::sass
