// Which functions call which, and what the linker concludes from that.
#pragma once

#include <span>

#include "emulator/ir/function.h"

namespace margay::ir {

/// Covers only the functions that function 0 can reach.
class CallGraph {
 public:
  explicit CallGraph(std::span<const Function> functions);
  /// From the callees of each function, one entry for each call.
  explicit CallGraph(std::vector<std::vector<u32>> callees);

  /// Sets of functions that can all call each other; callees come before their callers.
  const std::vector<std::vector<u32>>& components() const { return components_; }
  /// One entry for each call in the function.
  const std::vector<u32>& callees(u32 function) const { return callees_[function]; }
  bool isRecursive(u32 function) const;
  /// Whether the callee may run the caller again before it returns.
  bool reenters(u32 caller, u32 callee) const {
    return componentOf_[caller] == componentOf_[callee];
  }

 private:
  void findComponents();

  std::vector<std::vector<u32>> callees_;
  std::vector<std::vector<u32>> components_;
  std::vector<u32> componentOf_;
};

/// For each function, whether to inline it. The largest are the first to be left out.
std::vector<bool> chooseInlined(std::span<const Function> functions, const CallGraph& graph,
                                u64 sizeBudget);

struct FrameLayout {
  std::vector<u64> addresses;  ///< For each function that is not recursive.
  u64 bytes = 0;
};

/// Puts each frame above those of all its callers, so that functions never active together overlap.
FrameLayout layOutFrames(std::span<const Function> functions, const CallGraph& graph, u32 start);

}  // namespace margay::ir
