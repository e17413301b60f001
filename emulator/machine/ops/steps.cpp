#include "emulator/machine/ops/steps.h"

#include <cstring>

#include "emulator/machine/ops/handlers.h"

namespace margay::machine {
namespace {

Handler handlerFrom(Run* handler, const ir::Inst& /*inst*/) { return handler; }
Handler handlerFrom(Choose* choose, const ir::Inst& inst) { return choose(inst); }

constexpr Choose* kChoosers[] = {
#define MARGAY_OP(name, kind, traits, types, results, sources, how, function) \
  [](const ir::Inst& inst) { return handlerFrom(function, inst); },
#include "emulator/ir/ops.inc"
};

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
  return {kChoosers[static_cast<u8>(inst.op)](inst),
          rows.data(),
          inst.mods,
          static_cast<u16>(inst.dsts.size()),
          static_cast<u16>(inst.srcs.size()),
          ir::info(inst.op).kind,
          &inst};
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
