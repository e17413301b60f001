#include "emulator/interp/decoded_kernel.h"

namespace margay::interp {

DecodedKernel::DecodedKernel(const ir::Kernel& kernel, RegisterFile file,
                             machine::Observer* observer)
    : kernel_(kernel), file_(std::move(file)), blocks_(kernel.blocks.size()) {
  bind(runs_.emplace_back(), 0, kernel.blocks, observer);
}

DecodedKernel::DecodedKernel(const storage::PackedKernel& kernel, RegisterFile file,
                             AroundDecoding around)
    : kernel_(kernel.outline()),
      file_(std::move(file)),
      packed_(&kernel),
      around_(std::move(around)),
      blocks_(kernel_.loopOf.size()) {}

const DecodedBlock& DecodedKernel::unpack(ir::BlockId id) const {
  const std::lock_guard lock(mutex_);
  if (blocks_[id] == nullptr) {
    around_([&] {
      auto [first, blocks] = packed_->unpackAround(id);
      Run& run = runs_.emplace_back(Run{std::move(blocks)});
      bind(run, first, run.unpacked, nullptr);
    });
  }
  return *blocks_[id];
}

void DecodedKernel::bind(Run& run, ir::BlockId first, std::span<const ir::Block> blocks,
                         machine::Observer* observer) const {
  const auto offsetOf = [&](size_t, const ir::Operand& reg) { return file_.offsets[reg.id()]; };
  size_t count = 0;
  for (const ir::Block& block : blocks) count += block.insts.size();
  run.steps.reserve(count);
  run.blocks.reserve(blocks.size());
  for (ir::BlockId id = first; const ir::Block& block : blocks) {
    const machine::Step* begin = run.steps.data() + run.steps.size();
    for (const ir::Inst& inst : block.insts) {
      machine::Step& step = run.steps.emplace_back(pool_.bind(inst, offsetOf));
      if (observer != nullptr) step.handler = observer->handlerFor(step);
    }
    const u32 loop = kernel_.loopOf[id];
    const bool isLatch = loop != ir::kNone && kernel_.loops[loop].latch == id;
    run.blocks.push_back({begin, begin + block.insts.size(), &block.end,
                          block.end.condition.isReg ? offsetOf(0, block.end.condition) : 0,
                          isLatch ? &kernel_.loops[loop] : nullptr});
    blocks_[id++].store(&run.blocks.back(), std::memory_order_release);
  }
}

}  // namespace margay::interp
