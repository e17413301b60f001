// Emits what convergence barriers, the older stack and calls do to the groups of a warp's lanes.
#pragma once

#include "emulator/sass/translate/convergence.h"

namespace margay::sass {

/// For one routine. Each function emits at the builder's place.
class ReconvergenceLowering {
 public:
  ReconvergenceLowering(const Convergence& convergence, const Routine& routine, u32 index,
                        KernelState& kernel);

  /// For the BSSY, BSYNC or BREAK of a node.
  void lowerBarrier(u32 node, ir::Operand condition);
  /// For an entry of the older stack, by the content that it is the top of.
  void push(u32 stack);
  void pop(u32 stack);
  /// Whether all that `pop` emits for an entry may stand at each of several places.
  bool popsAnywhere(u32 stack) const;
  void beforeCall(u32 node);
  /// The older families reconverge at a return. `reconverges` says so.
  void afterCall(u32 node, bool reconverges);

 private:
  /// Calls count as one more barrier, and each entry of the stack as another.
  static constexpr u32 kCall = 16;

  Join joinAt(u32 node) const;
  void gather(u32 barrier, const Join& join);
  void wait(u32 barrier, const Join& join);
  void regroup(u32 barrier, const Join& join);

  const std::vector<FlowNode>& nodes_;
  const std::map<u32, Join> ofNodes_;
  const std::vector<Join> ofStacks_;
  ir::Builder& builder_;
  Groups& groups_;
  /// For each barrier that ever must wait, the lanes that the engine was running when it gathered.
  /// Unlike a group, that costs nothing to know.
  std::map<u32, ir::Operand> running_;
};

}  // namespace margay::sass
