// Decides how the threads of a warp meet where machine code has them reconverge.
//
// A GPU holds the lanes of a convergence barrier until the others have come, left with BREAK,
// exited or yielded. Most regions can do none of the middle two, so their lanes are known, and the
// engines bring them together by themselves. The rest need an op that waits.
#pragma once

#include <map>

#include "emulator/ir/link/call_graph.h"
#include "emulator/sass/translate/routines.h"

namespace margay::sass {

/// The end of a region: a BSYNC, an entry of the older stack, or the return from a call.
struct Join {
  /// The lanes that were gathered all come, unless they exit, and no others do.
  bool isExact = false;
  /// The engines may bring them at different times, and accesses after it rely on lock-step.
  bool mustWait = false;
  bool merges = false;                        ///< Lanes that were gathered apart may have joined.
  u16 flags = ir::kMayYield | ir::kMayLeave;  ///< Of its Op::Reconverge.
};

class Convergence {
 public:
  explicit Convergence(const std::vector<Routine>& routines);

  /// Whether the kernel stays small enough with every call inlined, apart from recursive ones.
  bool inlinesAll() const { return inlinesAll_; }
  bool isRecursive(u32 routine) const { return graph_.isRecursive(routine); }
  /// Whether lanes that called it from different places can become one group in it.
  bool joinsCallers(u32 routine) const { return effects_[routine].blocks; }

  /// By node, for each call, BSSY and BSYNC. A default one stands for any that is missing.
  std::map<u32, Join> joinsOfNodes(u32 routine) const;
  /// For the older families: by the content of the stack, for its top entry.
  std::vector<Join> joinsOfStacks(u32 routine) const;

 private:
  /// What may happen in a stretch of code.
  struct Effects {
    bool splits = false;  ///< An engine may split a warp that loops, or calls what is not inlined.
    bool yields = false;
    bool blocks = false;
    // These two are not passed on to the code around.
    bool escapes = false;
    bool gathersWarp = false;

    void add(const Effects& other) {
      splits |= other.splits;
      yields |= other.yields;
      blocks |= other.blocks;
    }
  };

  struct Region {
    Effects effects;
    std::vector<u32> ends;
    bool hasOtherEntries = false;
  };

  bool fitsInlined() const;
  Effects effectsOf(const Routine& routine, const FlowNode& node) const;
  Effects effectsOfCallees(const FlowNode& node) const;
  Region explore(const Routine& routine, u32 gather, std::vector<u32>& seenFrom,
                 size_t& budget) const;
  Join joinAfter(u32 routine, const Effects& effects) const;

  const std::vector<Routine>& routines_;
  ir::CallGraph graph_;
  bool inlinesAll_;
  std::vector<Effects> effects_;  ///< Of each routine, with its callees'.
};

}  // namespace margay::sass
