// The values of the special registers that S2R and CS2R read.
#pragma once

#include "emulator/sass/lower/context.h"

namespace margay::sass {

/// As a U32, or as a U64 together with the register that follows it.
Expr readSpecialRegister(Context& context, const Operand& source, Type type);

}  // namespace margay::sass
