// The steps of ir::prepare, in order.
#pragma once

#include "emulator/ir/kernel.h"

namespace margay::ir {

/// Checks operand counts and classes, and jump targets. Throws CodeError.
void verify(const Program& program);

/// Removes copies out of temporaries, unused temporaries and needless jumps. Keeps every write to a
/// named register, so that a debugger still sees it.
void simplify(Body& body);

/// Within this many loops only short ones are still loops of their own, and within twice as many
/// none are.
inline constexpr u32 kFaithfulDepth = 32;

/// Makes every loop single-entry and orders the blocks as Kernel describes. Drops unreachable ones.
void structure(Kernel& kernel);

/// Sets Loop::polling.
void findPolling(Kernel& kernel);

}  // namespace margay::ir
