// Turns what the first cuobjdump printed into today's spelling of the same instruction.
#pragma once

#include "emulator/sass/decode/instruction.h"

namespace margay::sass {

/// For the forms that mean the same whichever tool printed them.
/// `immediates` is the format of the instruction's immediates, if they are floats.
void respell(Instruction& instruction, u32 architecture, std::optional<FloatFormat> immediates);

/// Whether a line's text, or the place of its word, shows that the early tool printed it.
bool isEarly(u32 architecture, std::string_view text, bool wordIsFirst);
/// For the forms that mean something else in a later listing.
void respellEarly(Instruction& instruction);

}  // namespace margay::sass
