#include "emulator/machine/ops/steps.h"

#include <cstring>

#include "emulator/machine/ops/handlers.h"

namespace margay::machine {
namespace {

Handler handlerFor(const ir::Inst& inst) {
  switch (inst.op) {
    case ir::Op::Special: return specialHandler();
    case ir::Op::Clock: return readClock;
    case ir::Op::ActiveMask: return readActiveMask;
    case ir::Op::ReadLane: return readLane;
    case ir::Op::Load: return loadHandler(inst);
    case ir::Op::Store: return storeHandler(inst);
    case ir::Op::Atomic: return atomicHandler(inst);
    case ir::Op::Copy: return copyHandler(inst);
    case ir::Op::MBarrier: return mbarrier;
    case ir::Op::TextureSample:
    case ir::Op::TextureGather:
    case ir::Op::TextureFetch:
    case ir::Op::SurfaceLoad:
    case ir::Op::SurfaceStore: return textureUnitHandler(inst);
    case ir::Op::TextureSize: return queryTexture;
    case ir::Op::SurfaceSize: return querySurface;
    case ir::Op::SurfaceReduce: return reduceSurface;
    case ir::Op::Fence: return fence;
    case ir::Op::Sleep:
    case ir::Op::YieldPoint: return doNothing;
    case ir::Op::WarpSync:
    case ir::Op::Reconverge: return inst.dsts.empty() ? doNothing : readActiveMask;
    case ir::Op::Service: return callService;
    case ir::Op::Trap: return trap;
    case ir::Op::Shuffle: return shuffle;
    case ir::Op::Ballot: return ballotHandler();
    case ir::Op::Match: return matchHandler(inst);
    case ir::Op::Redux: return reduxHandler(inst);
    case ir::Op::Mma: return mmaHandler(inst);
    case ir::Op::LoadMatrix: return loadMatrix;
    case ir::Op::StoreMatrix: return storeMatrix;
    default: return ir::info(inst.op).kind == ir::OpKind::Pure ? pureHandler(inst) : nullptr;
  }
}

}  // namespace

Step StepPool::bind(const ir::Inst& inst,
                    const std::function<size_t(size_t, const ir::Operand&)>& offsetOf) {
  std::vector<Row>& rows = rows_.emplace_back();
  rows.reserve(inst.dsts.size() + inst.srcs.size());
  for (const auto* operands : {&inst.dsts, &inst.srcs}) {
    for (const ir::Operand& operand : *operands) {
      rows.push_back(operand.isReg ? Row{offsetOf(rows.size(), operand), ~std::uintptr_t{0},
                                         operand.cls == ir::RegClass::B64}
                                   : constantRow(operand));
    }
  }
  return {handlerFor(inst),
          rows.data(),
          inst.mods,
          static_cast<u16>(inst.dsts.size()),
          static_cast<u16>(inst.srcs.size()),
          &inst,
          ir::info(inst.op).kind};
}

Row StepPool::constantRow(const ir::Operand& immediate) {
  const bool wide = immediate.cls == ir::RegClass::B64;
  const auto [place, fresh] = constants_.try_emplace({wide, immediate.bits});
  std::byte* row = place->second.bytes.data();
  const size_t size = wide ? 8 : 4;
  for (u32 lane = 0; fresh && lane < kWarpSize; ++lane)
    std::memcpy(row + lane * size, &immediate.bits, size);
  return {reinterpret_cast<std::uintptr_t>(row), 0, wide};
}

}  // namespace margay::machine
