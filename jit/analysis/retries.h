// Finds loops that only repeat a compare-and-swap until it succeeds.
#pragma once

#include "emulator/ir/analysis/live_registers.h"
#include "emulator/ir/kernel.h"

namespace margay::jit {

/// Whether one of a block's instructions is a compare-and-swap whose failure leaves no trace: the
/// block then starts again, it carries no value from one attempt to the next, and its only other
/// effect is a load.
bool isRetriedSwap(const ir::Kernel& kernel, const ir::LiveRegisters& live, ir::BlockId block,
                   const ir::Inst& inst);

}  // namespace margay::jit
