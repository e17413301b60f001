// What an op on tensor memory reads and writes, for the tools.
#pragma once

#include <vector>

#include "emulator/machine/tmem.h"
#include "emulator/machine/tmem/panel.h"

namespace margay::machine {

struct TmemFootprint {
  std::vector<Panel> panels;
  std::vector<TmemArea> reads, writes;
};

/// What a TmemAllocate is about to free, if its operands are valid.
std::vector<TmemArea> areasFreedBy(const WarpOp& op);

/// For a lane of a TmemMma, a TmemCopy or a TmemShift, or the first of an op that a warp does once.
/// Freeing counts as writing.
/// Throws Fault. Whether it is all within memory is checked only when the op runs.
TmemFootprint footprintOf(const WarpOp& op, u32 lane);

}  // namespace margay::machine
