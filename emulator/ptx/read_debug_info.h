// Finds the records of the source in a PTX module.
#pragma once

#include "emulator/debug_info/debug_info.h"
#include "emulator/ptx/parse/source.h"

namespace margay::debug_info {

/// Throws CodeError.
void readPtx(const ptx::Source& source, Info& info);

}  // namespace margay::debug_info
