// Parses the text of one machine instruction, of any family, in old or new spelling.
#pragma once

#include <functional>

#include "emulator/sass/decode/instruction.h"

namespace margay::sass {

/// The address of a label. Where it gives none, the operand is a Name.
using LabelResolver = std::function<std::optional<u64>(std::string_view label)>;

/// The inverse of `print`. The text has no comment, address or semicolon, and the result points
/// into it. Only the syntax is checked, not whether the architecture has such an instruction.
/// Throws CodeError.
Instruction parseInstruction(std::string_view text, u32 architecture,
                             const LabelResolver& labels = {});

/// One operand on its own. A decimal number is an Integer if it is whole, and otherwise an F32.
Operand parseOperand(std::string_view text);

}  // namespace margay::sass
