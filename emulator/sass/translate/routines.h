// Finds the instructions that a kernel can reach, and the ways between them.
#pragma once

#include "emulator/sass/translate/code.h"

namespace margay::sass {

/// Of a kernel's instructions, jump targets and callees together.
inline constexpr size_t kMaxKernelSize = size_t{1} << 21;

/// An instruction, reached with one content of the older families' stack.
struct FlowNode {
  Fetched fetched;
  Control control;       ///< A Push has become Next, and a Pop a Jump.
  u32 next = ir::kNone;  ///< The node for threads that do not transfer, if there can be any.
  /// The nodes that it jumps to. For a call, the one that it returns to.
  std::vector<u32> targets;
  std::vector<u64> targetAddresses;  ///< As the code names them.
  std::vector<u32> callees;          ///< Routines.
  u32 predecessors = 0;
  // The contents of the stack: as it finds them, after its push, and with what it pops on top.
  u32 stack = 0, pushed = 0, popped = 0;

  std::vector<u32> successors() const {
    std::vector<u32> all = targets;
    if (next != ir::kNone) all.push_back(next);
    return all;
  }
};

/// A function, which begins at its first node.
struct Routine {
  Callee function;
  std::vector<FlowNode> nodes;     ///< None if the driver supplies it, or if it has an error.
  std::optional<CodeError> error;  ///< Why it cannot run.
  /// For each content of the stack, that without its top entry. Content 0 is the empty one.
  std::vector<u32> stackBelow;
};

/// The kernel comes first. Throws CodeError only if the whole is too large.
std::vector<Routine> findRoutines(Code& code, const Family& family, const Callee& kernel);

}  // namespace margay::sass
