// A program put into the form that both engines run.
#pragma once

#include <functional>

#include "emulator/ir/program.h"

namespace margay::ir {

/// How likely a loop is to be waiting for another thread.
enum class Polling : u8 {
  No,
  Possibly,  ///< A branch in it depends on a plain load in it.
  Probably,  ///< It sleeps, or a branch depends on an atomic, a volatile load or a clock.
};

/// The blocks from `header` to `latch`. Only the header is entered from outside, and only the
/// latch, which is empty, jumps back to it.
struct Loop {
  BlockId header = 0;
  BlockId latch = 0;
  u32 parent = kNone;
  Polling polling = Polling::No;

  constexpr bool contains(BlockId block) const { return block >= header && block <= latch; }
};

/// Every edge leads to a later block, except from a latch. So running the lanes at the earliest
/// block first reconverges them as soon as possible. The block before a header is the loop's only
/// way in, and a block that an edge leaves a loop for has no other predecessor.
struct Kernel : Program {
  const Kernel& whole() const { return findWhole ? findWhole() : *this; }

  std::vector<Loop> loops;  ///< Outer loops come before inner ones.
  std::vector<u32> loopOf;  ///< For each block, the innermost loop around it, or kNone.
  /// Set only in an outline, which lacks the blocks, the registers and the origins. Running blocks
  /// may have no more than that.
  std::function<const Kernel&()> findWhole;
};

}  // namespace margay::ir
