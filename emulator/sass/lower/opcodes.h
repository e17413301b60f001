// The table from mnemonics to the functions that lower them. Each family of instructions supplies
// its part, and lower.cpp lists the families.
#pragma once

#include "emulator/sass/lower/context.h"

namespace margay::sass {

using Lowering = void (*)(Context&);

struct Opcode {
  std::string_view name;
  Lowering lower;
};

// These only compute registers from registers. With a U in front, each is the same instruction on
// the uniform datapath.
std::span<const Opcode> additionOpcodes();
std::span<const Opcode> bitOpcodes();
std::span<const Opcode> comparisonOpcodes();
std::span<const Opcode> conversionOpcodes();
std::span<const Opcode> floatOpcodes();
std::span<const Opcode> halfOpcodes();
std::span<const Opcode> integerOpcodes();
std::span<const Opcode> moveOpcodes();

// These reach memory or other threads.
std::span<const Opcode> asyncOpcodes();
std::span<const Opcode> atomicOpcodes();
std::span<const Opcode> barrierOpcodes();
std::span<const Opcode> matrixOpcodes();
std::span<const Opcode> memoryOpcodes();
std::span<const Opcode> tensorCopyOpcodes();
std::span<const Opcode> textureOpcodes();
std::span<const Opcode> tmemOpcodes();
std::span<const Opcode> warpOpcodes();
std::span<const Opcode> warpgroupOpcodes();

}  // namespace margay::sass
