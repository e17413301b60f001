// The control flow of Fermi, Kepler, Maxwell and Pascal.
#pragma once

#include "emulator/sass/lower/family.h"

namespace margay::sass::pre_volta {

const Family& family();

}  // namespace margay::sass::pre_volta
