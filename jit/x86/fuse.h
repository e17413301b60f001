// Joins pairs of low-level instructions that AVX-512 can do as one.
#pragma once

#include "jit/x86/lir.h"

namespace margay::jit::x86 {

/// Makes rotations, logic of three operands, and instructions under a mask. What
/// they replace is left for removeDeadCode.
void fuse(Function& function);

}  // namespace margay::jit::x86
