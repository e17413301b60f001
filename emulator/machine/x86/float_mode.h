// The host's float control word.
#pragma once

#include "emulator/ir/op.h"

namespace margay::machine {

/// The MXCSR that rounds so, flushes subnormal operands and results if asked, and never traps.
constexpr u32 floatMode(ir::Round round = ir::Round::Nearest, bool flush = false) {
  constexpr u32 kMaskAll = 0x1f80, kRoundShift = 13, kFlushBoth = 0x8040;
  return kMaskAll | static_cast<u32>(round) << kRoundShift | (flush ? kFlushBoth : 0);
}

}  // namespace margay::machine
