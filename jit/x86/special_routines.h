// The special function unit as AVX-512 subroutines, which keep every register that is allocated.
#pragma once

#include "emulator/ir/approximation.h"

namespace margay::jit::x86 {

/// It replaces a warp's operands, in WideTrace::kFirstRegister and the next, by their results.
const void* specialRoutine(ir::Approximation which);

}  // namespace margay::jit::x86
