// Tells Linux's perf which kernel each piece of generated code is.
#pragma once

#include <span>
#include <string>

#include "emulator/base/scalars.h"

namespace margay::runtime {

/// Creates /tmp/perf-PID.map, where perf looks. If it cannot, it says so.
void openPerfMap();
/// Does nothing unless the map is open.
void addToPerfMap(std::span<const u8> code, std::string name);

}  // namespace margay::runtime
