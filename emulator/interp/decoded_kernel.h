// A kernel's instructions bound to their handlers, all at once or as they are reached.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "emulator/interp/register_file.h"
#include "emulator/machine/observer.h"
#include "emulator/machine/ops/steps.h"
#include "emulator/storage/packed_kernel.h"

namespace margay::interp {

struct DecodedBlock {
  const machine::Step* begin = nullptr;
  const machine::Step* end = nullptr;
  const ir::Terminator* terminator = nullptr;
  size_t condition = 0;            ///< The offset of a branch's predicate.
  const ir::Loop* loop = nullptr;  ///< The loop that it is the latch of.
};

/// Any thread may call any member.
class DecodedKernel {
 public:
  DecodedKernel(const ir::Kernel& kernel, RegisterFile file, machine::Observer* observer);
  DecodedKernel(const storage::PackedKernel& kernel, RegisterFile file, AroundDecoding around);

  /// It may be an outline.
  const ir::Kernel& kernel() const { return kernel_; }
  const RegisterFile& file() const { return file_; }

  const DecodedBlock& block(ir::BlockId id) const {
    const DecodedBlock* block = blocks_[id].load(std::memory_order_acquire);
    return block != nullptr ? *block : unpack(id);
  }

 private:
  struct Run {
    std::vector<ir::Block> unpacked;
    std::vector<machine::Step> steps;
    std::vector<DecodedBlock> blocks;
  };

  const DecodedBlock& unpack(ir::BlockId id) const;
  void bind(Run& run, ir::BlockId first, std::span<const ir::Block> blocks,
            machine::Observer* observer) const;

  const ir::Kernel& kernel_;
  const RegisterFile file_;
  const storage::PackedKernel* const packed_ = nullptr;
  const AroundDecoding around_;
  mutable std::mutex mutex_;
  mutable machine::StepPool pool_;
  mutable std::deque<Run> runs_;
  mutable std::vector<std::atomic<const DecodedBlock*>> blocks_;
};

}  // namespace margay::interp
