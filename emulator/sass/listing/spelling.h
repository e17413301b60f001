// Catches the words of a line that are mistyped, and says what was probably meant.
#pragma once

#include "emulator/sass/decode/instruction.h"

namespace margay::sass {

/// Whether any architecture has it.
bool isMnemonic(std::string_view word);

// Both throw CodeError.

/// For the text of an instruction: the architecture has to have its mnemonic and modifiers.
void checkOpcode(std::string_view text, u32 architecture);
/// For names that are nearly registers, such as r3 or RO.
void checkOperands(const Instruction& instruction);

}  // namespace margay::sass
