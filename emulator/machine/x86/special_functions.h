// The special function unit over a whole warp.
#pragma once

#include "emulator/ir/approximation.h"

namespace margay::machine {

/// It replaces each of a warp's operands by its result, in any float mode.
using SpecialFunction = void (*)(u32* lanes);

SpecialFunction specialFunction(ir::Approximation which);

/// Its file is compiled for AVX2, so only a host that has that may call it.
SpecialFunction specialFunctionWithAvx2(ir::Approximation which);

}  // namespace margay::machine
