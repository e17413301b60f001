// A GPU has a block's rank in the top byte of a shared address. The machine has one more than that,
// or nothing for the block's own memory, which is all that a block alone can name.
#pragma once

#include "emulator/recipes/specials.h"

namespace margay::ir::recipes {

inline constexpr u32 kRankUnit = 1U << kClusterRankShift;

/// The machine's form of a GPU's generic address of 64 bits, where `clustered` holds.
inline Expr fromRankedGeneric(const Expr& address, const Expr& clustered) {
  if (clustered.is(0)) return address;
  const Expr shared = equal((address >> 32).to(Type::U32), kSharedWindow >> 32);
  return (clustered & shared).select(address + kRankUnit, address);
}

}  // namespace margay::ir::recipes
