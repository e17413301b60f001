// Subroutines that access memory a lane at a time. AVX2 cannot scatter, and on many processors its
// gather is slower than separate loads.
#pragma once

#include "jit/x86/assembler.h"

namespace margay::jit::x86 {

/// The routine takes the base address in rax and the lanes in edx, of which there is at least one
/// unless it is strided. It keeps every allocated register.
void emitLaneRoutine(Assembler& as, const LaneRoutine& routine, u32 contextRows);

}  // namespace margay::jit::x86
