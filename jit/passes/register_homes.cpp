#include "jit/passes/register_homes.h"

#include <algorithm>
#include <utility>

namespace margay::jit {

std::vector<RegisterHome> chooseHomes(const ir::Kernel& kernel, const ir::LiveRegisters& live) {
  std::vector<RegisterHome> homes(kernel.registers.size(), RegisterHome::Fixed);
  std::vector<ir::BlockId> writer(homes.size(), ir::kNone);
  for (const ir::RegId reg : live.at(0)) writer[reg] = 0;
  for (ir::BlockId id = 0; id < kernel.blocks.size(); ++id) {
    for (const ir::Inst& inst : kernel.blocks[id].insts) {
      for (const ir::Operand& dst : inst.dsts) {
        const ir::BlockId other = std::exchange(writer[dst.id()], id);
        const bool changes = kernel.loopOf[id] != ir::kNone || (other != ir::kNone && other != id);
        if (changes && live.crossesBlocks(dst.id())) homes[dst.id()] = RegisterHome::Phis;
      }
    }
  }
  return homes;
}

void makeVariables(const ir::Kernel& kernel, std::vector<RegisterHome>& homes) {
  constexpr size_t kMostWithPhis = 8;
  std::vector<u32> reads(homes.size());
  for (const ir::Block& block : kernel.blocks) {
    for (const ir::Inst& inst : block.insts) {
      for (const ir::Operand& src : inst.srcs) {
        if (src.isReg) ++reads[src.id()];
      }
    }
  }
  std::vector<ir::RegId> changing;
  for (ir::RegId reg = 0; reg < homes.size(); ++reg) {
    if (homes[reg] == RegisterHome::Phis) changing.push_back(reg);
  }
  std::ranges::stable_sort(changing, std::greater<>{}, [&](ir::RegId reg) { return reads[reg]; });
  for (size_t rank = kMostWithPhis; rank < changing.size(); ++rank)
    homes[changing[rank]] = RegisterHome::Variable;
}

}  // namespace margay::jit
