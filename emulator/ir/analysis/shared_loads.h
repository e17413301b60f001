// Guesses which loads several warps of a block make from one address, and what stores may hit.
#pragma once

#include <bit>

#include "emulator/ir/kernel.h"

namespace margay::ir {

/// A set of the objects that an address may point into. Only parameters are told apart.
using Objects = u64;

inline constexpr Objects kSharedMemory = 1, kLoadedPointer = 2, kVariable = 4;
inline constexpr Objects kParameters = ~Objects{7};

/// The offset of the parameter that one of those bits stands for.
constexpr u32 parameterOffset(Objects bit) {
  return static_cast<u32>(std::countr_zero(bit) - std::countr_zero(kParameters)) * sizeof(u64);
}

/// An instruction that bears on a race between warps.
struct MemoryEvent {
  size_t index;  ///< In its block.
  bool isBarrier = false;
  Objects loads = 0;  ///< At an address that other warps load too.
  Objects stores = 0;
};

/// By block. It takes a register to hold what the last block in the order wrote to it.
std::vector<std::vector<MemoryEvent>> findMemoryEvents(const Kernel& kernel);

}  // namespace margay::ir
