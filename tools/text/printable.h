// Names, counts and addresses, as the tools print them.
#pragma once

#include <string>
#include <string_view>

#include "emulator/base/scalars.h"
#include "emulator/module.h"

namespace margay::tools {

std::string_view baseName(std::string_view path);

/// A name from a file can then neither begin a line of its own nor steer a terminal.
std::string printable(std::string_view text);
/// Demangled and printable.
std::string displayName(std::string_view mangled);

/// "1 byte", "0 bytes".
std::string counted(u64 count, std::string_view noun);

constexpr const char* isaName(Isa isa) { return isa == Isa::Ptx ? "PTX" : "SASS"; }
/// An address as the tools print it: 0x0040 in machine code, and in PTX the line's number.
std::string addressText(Isa isa, u32 position);

}  // namespace margay::tools
