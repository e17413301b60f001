// The engine that runs a warp at a time over pre-decoded instructions.
#pragma once

#include <functional>

#include "emulator/ir/kernel.h"
#include "emulator/machine/engine.h"
#include "emulator/machine/warp_op.h"

namespace margay::interp {

/// Whether guest registers keep their values after their last use, for an observer to show.
enum class DeadRegisters : u8 { Reused, Kept };

/// Gives the handler that is to run a step, which may be one of a tool's around the step's own.
using Rebind = std::function<machine::Handler(const machine::Step&)>;

/// The kernel must outlive the result, which serves launches of any shape.
std::unique_ptr<machine::Executable> decode(const ir::Kernel& kernel,
                                            DeadRegisters dead = DeadRegisters::Reused,
                                            const Rebind& rebind = nullptr);

}  // namespace margay::interp
