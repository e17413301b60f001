// Lowers the instructions of sm_20 to sm_62 that do not transfer control.
#pragma once

#include "emulator/sass/lower/kernel_state.h"

namespace margay::sass::pre_volta {

/// As sass::lowerInstruction, whose functions it shares wherever an instruction is the same.
void lowerInstruction(KernelState& kernel, const Instruction& instruction);

}  // namespace margay::sass::pre_volta
