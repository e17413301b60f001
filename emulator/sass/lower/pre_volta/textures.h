// Respells the texture and surface instructions of Maxwell and Pascal as Volta's.
#pragma once

#include "emulator/sass/decode/instruction.h"

namespace margay::sass::pre_volta {

bool usesTextureUnit(const Instruction& instruction);

/// What does not have the usual operands is left for the lowering to refuse.
void moderniseTextureAccess(Instruction& instruction);

}  // namespace margay::sass::pre_volta
