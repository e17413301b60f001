// Low-level IR to machine code.
#pragma once

#include "jit/run/report.h"
#include "jit/x86/lir.h"

namespace margay::jit::x64 {

/// Installs the code in the image, and completes its frame size and its pauses.
Report encode(const Function& function, Image& image);

}  // namespace margay::jit::x64
