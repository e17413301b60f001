// Respells an instruction from before Volta as its successors would, where they have its like.
#pragma once

#include "emulator/sass/decode/instruction.h"

namespace margay::sass::pre_volta {

/// One instruction, or two that follow each other. Long immediates, cache hints and `.S` are gone,
/// and the signs of immediates are those of any operand. `.CC` stays.
std::vector<Instruction> modernise(Instruction instruction, u32 architecture);

}  // namespace margay::sass::pre_volta
