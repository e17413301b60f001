// Proves that a loop does nothing but wait: while no other thread changes memory, a thread that has
// gone round it a few times goes round for ever, and changes no memory itself.
#pragma once

#include "emulator/ir/kernel.h"

namespace margay::ir {

enum class Wait : u8 {
  Unknown,    ///< It may end by itself or do work, or is too intricate to tell.
  OnCluster,  ///< It reads only memory that no other cluster can write.
  OnGlobalMemory,
};

/// For a loop that is not Unknown, every loop around it is a polling one too.
Wait classifyWait(const Kernel& kernel, const Loop& loop);

/// The instruction with which a loop looks at memory.
OriginId pollOf(const Kernel& kernel, const Loop& loop);

}  // namespace margay::ir
