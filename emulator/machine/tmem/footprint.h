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

/// For a lane of a TmemMma, a TmemCopy or a TmemShift, or the first of a TmemLoad or a TmemStore.
/// Throws Fault. Whether it is all within memory is checked only when the op runs.
TmemFootprint footprintOf(const WarpOp& op, u32 lane);

}  // namespace margay::machine
