// Lowers the instructions of sm_70 to sm_120 that do not transfer control.
#pragma once

#include "emulator/sass/lower/opcodes.h"

namespace margay::sass {

/// Appends the instruction's IR, its guard included, which may leave the builder in a new block.
/// Throws CodeError, naming the address and word, for whatever it does not know.
void lowerInstruction(KernelState& kernel, const Instruction& instruction);

struct GuardedLowering {
  Lowering lower = nullptr;
  bool pure = false;  ///< It may be computed in lanes whose guard is false.
};

// The two halves of that, for the older families. The first gives null for an unknown mnemonic.
const GuardedLowering* findLowering(std::string_view mnemonic);
void lowerGuarded(KernelState& kernel, const Instruction& instruction, GuardedLowering how);

}  // namespace margay::sass
