// From DWARF's entries to types, scopes and variables.
#pragma once

#include <functional>

#include "emulator/debug_info/entries.h"

namespace margay::debug_info {

/// The path of a file, by its number in the line table that is at an offset; empty if there is
/// none.
using FileNames = std::function<std::string(u64 table, u64 number)>;

/// Throws CodeError.
void addDwarf(const Sections& sections, const FileNames& files, Info& info);

}  // namespace margay::debug_info
