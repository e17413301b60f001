#include "emulator/ir/link/call_graph.h"

#include <algorithm>

namespace margay::ir {
namespace {

/// Sizes saturate here, since inlining can double them at each level.
constexpr u64 kHuge = u64{1} << 48;
/// Across a function that is not inlined, the registers of all its callers look live. That makes
/// later passes quadratic, so a program that cannot be inlined whole is kept this much smaller.
constexpr u64 kSharingPenalty = 64;

u64 sizeOf(const Function& function) {
  u64 size = function.blocks.size() + function.parameters.size() + function.results.size();
  for (const Block& block : function.blocks) size += block.insts.size();
  return size;
}

}  // namespace

CallGraph::CallGraph(std::span<const Function> functions)
    : callees_(functions.size()), componentOf_(functions.size(), kNone) {
  for (size_t caller = 0; caller < functions.size(); ++caller) {
    for (const Block& block : functions[caller].blocks) {
      for (const Inst& inst : block.insts) {
        if (inst.op == Op::Call) callees_[caller].push_back(inst.mods.aux);
      }
    }
  }
  findComponents();
}

CallGraph::CallGraph(std::vector<std::vector<u32>> callees)
    : callees_(std::move(callees)), componentOf_(callees_.size(), kNone) {
  findComponents();
}

bool CallGraph::isRecursive(u32 function) const {
  return std::ranges::any_of(callees_[function],
                             [&](u32 callee) { return reenters(function, callee); });
}

/// Tarjan's algorithm, with its own stack, since chains of calls can be long.
void CallGraph::findComponents() {
  struct Visit {
    u32 function;
    size_t nextCall = 0;
  };
  std::vector<u32> number(callees_.size(), kNone), lowest(callees_.size()), open;
  std::vector<Visit> path;
  u32 visited = 0;
  const auto enter = [&](u32 function) {
    number[function] = lowest[function] = visited++;
    open.push_back(function);
    path.push_back({function});
  };

  for (enter(0); !path.empty();) {
    const u32 function = path.back().function;
    if (path.back().nextCall < callees_[function].size()) {
      const u32 callee = callees_[function][path.back().nextCall++];
      if (number[callee] == kNone) {
        enter(callee);
      } else if (componentOf_[callee] == kNone) {
        lowest[function] = std::min(lowest[function], number[callee]);
      }
      continue;
    }
    path.pop_back();
    if (lowest[function] < number[function]) {
      u32& callers = lowest[path.back().function];
      callers = std::min(callers, lowest[function]);
      continue;
    }
    std::vector<u32>& members = components_.emplace_back();
    while (componentOf_[function] == kNone) {
      members.push_back(open.back());
      componentOf_[open.back()] = static_cast<u32>(components_.size() - 1);
      open.pop_back();
    }
  }
}

std::vector<bool> chooseInlined(std::span<const Function> functions, const CallGraph& graph,
                                u64 sizeBudget) {
  std::vector<u32> order, calls(functions.size());
  std::vector<u64> ownSize(functions.size());
  u64 leastTotal = 0;
  for (const std::vector<u32>& component : graph.components()) {
    for (const u32 function : component) {
      order.push_back(function);
      leastTotal += ownSize[function] = sizeOf(functions[function]);
      for (const u32 callee : graph.callees(function)) ++calls[callee];
    }
  }

  // However large the functions are by themselves, the small ones are worth inlining.
  const u64 modest = leastTotal + std::min(leastTotal, sizeBudget);
  u64 budget = std::max(sizeBudget, modest);
  std::vector<bool> inlined(functions.size());
  for (u64 largest = sizeBudget;; largest /= 2) {
    std::vector<u64> size = ownSize;
    u64 total = 0;
    for (const u32 function : order) {
      for (const u32 callee : graph.callees(function)) {
        if (inlined[callee]) size[function] = std::min(size[function] + size[callee], kHuge);
      }
      inlined[function] = function != 0 && !graph.isRecursive(function) &&
                          (calls[function] == 1 || size[function] <= largest);
      if (!inlined[function]) total = std::min(total + size[function], kHuge);
    }
    if (total <= budget || largest == 0) return inlined;
    budget = std::max(sizeBudget / kSharingPenalty, modest);
  }
}

FrameLayout layOutFrames(std::span<const Function> functions, const CallGraph& graph, u32 start) {
  FrameLayout layout{std::vector<u64>(functions.size(), start), start};
  const auto& components = graph.components();
  for (auto component = components.rbegin(); component != components.rend(); ++component) {
    u64 end = 0;
    for (const u32 function : *component) end = std::max(end, layout.addresses[function]);
    if (const u32 only = component->front(); !graph.isRecursive(only)) {
      layout.addresses[only] = alignUp<u64>(end, functions[only].frameAlignment);
      end = layout.addresses[only] + functions[only].frameBytes;
    }
    layout.bytes = std::max(layout.bytes, end);
    for (const u32 function : *component) {
      for (const u32 callee : graph.callees(function)) {
        layout.addresses[callee] = std::max(layout.addresses[callee], end);
      }
    }
  }
  return layout;
}

}  // namespace margay::ir
