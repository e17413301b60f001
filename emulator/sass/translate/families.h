// Which family of machine code each architecture has.
#pragma once

#include "emulator/sass/lower/family.h"

namespace margay::sass {

/// `architecture` is 90 for sm_90. Null if no family has it.
const Family* findFamily(u32 architecture);
/// The same, but throws CodeError.
const Family& familyOf(u32 architecture);

}  // namespace margay::sass
