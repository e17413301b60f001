// Finds the records of the source in each kind of module.
#pragma once

#include "emulator/binary/cubin_lines.h"
#include "emulator/debug_info/debug_info.h"
#include "emulator/ptx/parse/source.h"

namespace margay::debug_info {

// Both throw CodeError.
void readPtx(const ptx::Source& source, Info& info);
void readCubin(const cubin::Cubin& cubin, const cubin::LineTable& lines, Info& info);

}  // namespace margay::debug_info
