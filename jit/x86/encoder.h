// Low-level IR to machine code.
#pragma once

#include "jit/run/report.h"
#include "jit/x86/lir.h"

namespace margay::jit::x86 {

/// Installs the code in `native`, and completes the frame size and the suspend points.
Report encode(const Function& function, NativeCode& native);

}  // namespace margay::jit::x86
