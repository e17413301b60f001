// The instructions before Volta that later ones lack, or that mean something else there.
#pragma once

#include "emulator/sass/lower/opcodes.h"

namespace margay::sass::pre_volta {

// These only compute registers from registers, and see to `.CC` themselves.
std::span<const Opcode> additionOpcodes();
std::span<const Opcode> bitOpcodes();
std::span<const Opcode> comparisonOpcodes();
std::span<const Opcode> conversionOpcodes();
std::span<const Opcode> videoOpcodes();

// These reach memory or other threads.
std::span<const Opcode> lockOpcodes();

}  // namespace margay::sass::pre_volta
