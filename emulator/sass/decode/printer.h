// Prints machine instructions in nvdisasm's spelling.
#pragma once

#include <string>

#include "emulator/sass/decode/instruction.h"

namespace margay::sass {

/// `@P0 IADD3 R1, R2, -0x8, RZ`, without the closing semicolon. Targets print as offsets.
std::string print(const Instruction& instruction);
std::string print(const Operand& operand);
/// The mnemonic and its modifiers: `IMAD.WIDE.U32`.
std::string printOpcode(const Instruction& instruction);

}  // namespace margay::sass
