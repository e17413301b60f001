// Turns a kernel's machine code, with everything that it calls, into a program in the IR.
#pragma once

#include "emulator/sass/translate/code.h"

namespace margay::sass {

/// Sets the result's `program` and `banks`. Each guest register is one register of the program,
/// named as in the listing: R5, UR4, P0. Throws CodeError.
LoweredKernel translate(Code& code, const Entry& entry, const LowerOptions& options);

}  // namespace margay::sass
