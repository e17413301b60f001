// The family of sm_70 to sm_120, with its instructions that steer threads.
#pragma once

#include "emulator/sass/lower/family.h"

namespace margay::sass::volta {

const Family& family();

}  // namespace margay::sass::volta
