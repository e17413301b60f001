// Rewrites a function so that whatever must outlast a second activation of it is on the stack.
#pragma once

#include <functional>

#include "emulator/ir/function.h"

namespace margay::ir {

/// Computes the function's frame addresses from the stack pointer, on entry.
void moveFrameToStack(Function& function);

/// Makes a function that moves the stack pointer leave it as it found it.
void restoreStackOnReturn(Function& function);

/// What one activation of a function takes of a GPU's stack.
struct GpuFrame {
  u32 bytes = 0;
  bool exact = false;  ///< If not, the registers that it keeps across a call come on top.
};

/// Pushes the live registers before each call to a callee that `reenters`, and pops them after.
/// `alsoLive` is a register that every Return reads, as it does the results. Unless the function is
/// machine code, its own `frame` takes of the stack's room meanwhile, and the callee's must fit
/// too.
void saveAroundCalls(Function& function, Operand alsoLive,
                     const std::function<bool(u32 callee)>& reenters, GpuFrame frame,
                     const std::function<GpuFrame(u32 callee)>& frameOf);

}  // namespace margay::ir
