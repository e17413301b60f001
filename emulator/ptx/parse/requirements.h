// The .target and the .version that instructions, special registers and directives need.
#pragma once

#include "emulator/ptx/parse/lexer.h"
#include "emulator/ptx/parse/target.h"

namespace margay::ptx {

/// Both throw CodeError for what ptxas would refuse under that target.
void checkInstruction(const Source& source, const Target& target, const Instruction& instruction);
void checkDirective(const Source& source, const Target& target, const Token& directive);

}  // namespace margay::ptx
