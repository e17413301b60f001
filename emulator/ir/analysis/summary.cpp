#include "emulator/ir/analysis/summary.h"

#include <algorithm>

namespace margay::ir {

Summary summarise(const Kernel& kernel) {
  Summary summary;
  for (const Loop& loop : kernel.loops) summary.polling = std::max(summary.polling, loop.polling);
  for (const Block& block : kernel.blocks) {
    summary.instructions += block.insts.size() + 1;
    for (const Inst& inst : block.insts) {
      if (inst.op == Op::Service) summary.services |= 1U << inst.mods.aux;
      summary.readsSmId |= inst.op == Op::Special && inst.mods.as<Special>() == Special::SmId;
      summary.writesSurfaces |= inst.op == Op::SurfaceStore || inst.op == Op::SurfaceReduce;
    }
  }
  return summary;
}

}  // namespace margay::ir
