// Maxwell and Pascal multiply words with two or three XMADs. The last of such a chain is lowered as
// one multiplication, in which the JIT can still recognise an index.
#pragma once

#include "emulator/sass/lower/volta/lower.h"

namespace margay::sass::pre_volta {

/// Lowers any XMAD. `piecewise` is how one is lowered on its own.
void lowerInChain(KernelState& kernel, const Instruction& xmad, GuardedLowering piecewise);

}  // namespace margay::sass::pre_volta
