// The engine that runs a warp at a time over pre-decoded instructions.
#pragma once

#include "emulator/ir/kernel.h"
#include "emulator/machine/engine.h"
#include "emulator/machine/observer.h"
#include "emulator/machine/warp_op.h"

namespace margay::storage {
class PackedKernel;
}

namespace margay::interp {

struct RegisterFile;

/// Whether guest registers keep their values after their last use, for an observer to show.
enum class DeadRegisters : u8 { Reused, Kept };

/// The kernel must outlive the result, which serves launches of any shape. An observer may
/// replace the handlers.
std::unique_ptr<machine::Executable> decode(const ir::Kernel& kernel,
                                            DeadRegisters dead = DeadRegisters::Reused,
                                            machine::Observer* observer = nullptr);

/// Calls its argument, which decodes some blocks.
using AroundDecoding = std::function<void(const std::function<void()>&)>;

/// Likewise, but it unpacks and decodes only the blocks that are reached, when they are.
std::unique_ptr<machine::Executable> decode(const storage::PackedKernel& kernel, RegisterFile file,
                                            AroundDecoding around);

}  // namespace margay::interp
