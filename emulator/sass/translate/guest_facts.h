// What tools want to know of machine code, and cannot tell from the ops that carry it out.
#pragma once

#include "emulator/ir/function.h"
#include "emulator/sass/translate/routines.h"

namespace margay::sass {

/// Sets the origin's `kind` and `addresses`.
void describeInstruction(const Family& family, const Fetched& fetched, ir::Origin& origin);

/// Gives ir::kAligned to the barriers that the compiler took every thread to reach together. Node n
/// of the routine is origin n of the function.
void flagAlignedBarriers(const Routine& routine, ir::Function& function);

}  // namespace margay::sass
