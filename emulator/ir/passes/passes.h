// Puts a program into the form that both engines run, and the steps of that in order.
#pragma once

#include "emulator/ir/kernel.h"

namespace margay::ir {

/// Verifies, simplifies and orders a program. Throws CodeError if it is malformed.
Kernel restructure(Program program);

/// Only tools need the ops of OpKind::Annotation. Without them they cost the engines nothing.
enum class Annotations : u8 { Drop, Keep };

/// The same for what a front end has made, which also gains the ops that schedule it as a GPU does.
Kernel prepare(Program program, Annotations annotations = Annotations::Drop);

/// Checks each instruction against its op's signature, and the jump targets. Throws CodeError.
void verify(const Program& program);

/// Removes copies out of temporaries, unused temporaries and needless jumps. Keeps every write to a
/// named register, so that a debugger still sees it.
void simplify(Body& body);

/// Within this many loops only short ones are still loops of their own, and within twice as many
/// none are.
inline constexpr u32 kFaithfulDepth = 32;

/// Makes every loop single-entry and orders the blocks as Kernel describes. Drops unreachable ones.
void structure(Kernel& kernel);

/// Has ActiveMask tell apart the lanes that left a loop at different times, up to the loop's
/// post-dominator, as it does in the code that ptxas makes.
void separateLoopExits(Kernel& kernel);

/// Lets a block's other warps catch up where a GPU's would always be in time. Code that has
/// preemption points gets none, since a seed is meant to expose such races.
void addYieldPoints(Kernel& kernel);

/// Sets Loop::polling.
void findPolling(Kernel& kernel);

}  // namespace margay::ir
