// Finds the records of the source in a cubin.
#pragma once

#include "emulator/binary/cubin_lines.h"
#include "emulator/debug_info/debug_info.h"

namespace margay::debug_info {

/// Throws CodeError.
void readCubin(const cubin::Cubin& cubin, const cubin::LineTable& lines, Info& info);

}  // namespace margay::debug_info
