// One instruction with a row of its own for each operand, to call handlers on directly.
#pragma once

#include <cstring>
#include <vector>

#include "emulator/machine/ops/steps.h"
#include "emulator/machine/state.h"

namespace margay::test {

class LoneOp {
 public:
  /// Operands are registers of these classes. Results come first in every numbering here.
  LoneOp(ir::Op op, const ir::Mods& mods, const std::vector<ir::RegClass>& dsts,
         const std::vector<ir::RegClass>& srcs)
      : inst_{.op = op, .mods = mods}, rows_(dsts.size() + srcs.size()) {
    for (const ir::RegClass cls : dsts) inst_.dsts.push_back(ir::Operand::reg(cls, 0));
    for (const ir::RegClass cls : srcs) inst_.srcs.push_back(ir::Operand::reg(cls, 0));
    step_ = pool_.bind(inst_, [](size_t index, const ir::Operand&) { return index * sizeof(Row); });
    cluster.kernel = &kernel_;
    cluster.launch = &launch;
    block_.cluster = &cluster;
    warp_.block = &block_;
    launch.block = {kWarpSize};
  }
  LoneOp(const LoneOp&) = delete;

  void setSource(u32 index, u32 lane, u64 value) {
    const size_t row = inst_.dsts.size() + index, size = step_.rows[row].wide ? 8 : 4;
    std::memcpy(rows_[row].bytes + lane * size, &value, size);
  }

  machine::WarpOp bound(LaneMask lanes) { return {step_, warp_, rows_[0].bytes, lanes}; }

  /// Every lane of every result, after `handler` has run over results that were all 0xab.
  template <class Handler>
  std::vector<u64> run(Handler handler, LaneMask lanes) {
    std::memset(static_cast<void*>(rows_.data()), 0xab, inst_.dsts.size() * sizeof(Row));
    const machine::WarpOp op = bound(lanes);
    handler(op);
    std::vector<u64> results;
    for (u32 i = 0; i < op.dstCount() * kWarpSize; ++i)
      results.push_back(op.dst(i / kWarpSize, i % kWarpSize));
    return results;
  }
  /// With the handler that the engines use.
  std::vector<u64> run(LaneMask lanes) { return run(step_.handler, lanes); }

  machine::Launch launch;
  machine::Cluster cluster;

 private:
  struct alignas(32) Row {
    std::byte bytes[machine::rowBytes(ir::RegClass::B64)];
  };

  ir::Inst inst_;
  std::vector<Row> rows_;
  machine::StepPool pool_;
  machine::Step step_;
  ir::Kernel kernel_;
  machine::Block block_;
  machine::Warp warp_;
};

}  // namespace margay::test
