// Tidies and orders low-level code before registers are allocated.
#pragma once

#include "jit/x86/lir.h"

namespace margay::jit::x86 {

void removeDeadCode(Function& function);

/// Lowering emits each op for all slices in turn, which hides latency best but needs the most
/// registers. Where that would spill, this takes a stretch of code two slices at a time, or one.
void scheduleSlices(Function& function);

}  // namespace margay::jit::x86
