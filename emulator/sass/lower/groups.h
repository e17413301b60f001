// Follows which lanes of a warp a GPU would be running together: each lane's *group*.
//
// The engines choose for themselves which lanes to run together. They join lanes wherever paths
// join, where a GPU joins them only at a convergence barrier or a WARPSYNC. And they cannot join
// the inlined copies of one instruction. So the group is a value that each lane computes, as it
// does the masks of the convergence barriers. Votes and shuffles name it as their members, which
// keeps other lanes out and waits for those that are elsewhere.
#pragma once

#include <map>

#include "emulator/ir/function.h"

namespace margay::sass {

/// All of a thread's functions share the register of this name.
inline constexpr std::string_view kGroupName = "MACTIVE";

/// The ops that one function needs for it. Lanes that have exited may stay in any of the masks.
class Groups {
 public:
  explicit Groups(ir::Builder& builder);

  /// At the kernel's entry, the warp is one group.
  void start() { builder_.assign(current_, ir::imm32(kAllLanes)); }
  ir::Operand current() const { return current_; }
  /// The lanes that a convergence barrier, or an entry of the older stack, has gathered.
  ir::Operand barrier(u32 number);
  /// The registers that serve only to find groups, the current group's first.
  const std::vector<ir::RegId>& masks() const { return masks_; }

  /// Leaves the lanes for which `condition` holds as a group, and returns the mask of the others.
  ir::Operand split(ir::Operand condition);
  /// Keeps together only the lanes that have the same B32 `key`.
  void splitBy(ir::Operand key);
  /// Waits for `members`, and makes a group of those that are at this instruction. Unless it is
  /// `exclusive`, lanes that gain nobody by that stay in the group that they came in.
  void synchronise(ir::Operand members, bool exclusive);
  /// Waits at a barrier that not all its lanes need come to. The new group is all that do if
  /// `merges`, and otherwise those that were gathered together.
  void reconverge(u32 number, u16 flags, bool merges);

 private:
  ir::Operand newMask(ir::RegClass cls = ir::RegClass::B32);
  void emit(ir::Op op, ir::Operand result, std::vector<ir::Operand> sources);

  ir::Builder& builder_;
  ir::Operand current_;
  std::map<u32, ir::Operand> barriers_;
  std::vector<ir::RegId> masks_;
};

}  // namespace margay::sass
