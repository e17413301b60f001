// The table from opcodes to the functions that lower them. Each family of instructions supplies
// its part, and opcodes.cpp lists the families.
#pragma once

#include <span>

#include "emulator/ptx/lower/context.h"
#include "emulator/ptx/parse/index.h"

namespace margay::ptx {

using Lowering = void (*)(Context&);

struct Opcode {
  std::string_view name;  ///< Up to the first dot. Only one family may list it.
  Lowering lower;
};

/// Null if PTX has no such instruction.
Lowering findLowering(std::string_view opcode);
/// Every opcode in the table, sorted. docs/instructions.md is generated from it.
std::vector<std::string_view> opcodeNames();

std::span<const Opcode> arithmeticOpcodes();
std::span<const Opcode> atomicOpcodes();
std::span<const Opcode> barrierOpcodes();
std::span<const Opcode> cacheHintOpcodes();
std::span<const Opcode> callOpcodes();
std::span<const Opcode> clusterLaunchOpcodes();
std::span<const Opcode> controlOpcodes();
std::span<const Opcode> copyOpcodes();
std::span<const Opcode> mbarrierOpcodes();
std::span<const Opcode> memoryOpcodes();
std::span<const Opcode> mmaOpcodes();
std::span<const Opcode> moveOpcodes();
std::span<const Opcode> multimemOpcodes();
std::span<const Opcode> tensorMapOpcodes();
std::span<const Opcode> textureOpcodes();
std::span<const Opcode> tmemOpcodes();
std::span<const Opcode> warpOpcodes();
std::span<const Opcode> warpgroupOpcodes();
std::span<const Opcode> wmmaOpcodes();

// st.async and red.async, whose opcodes belong to other families.
void lowerAsyncStore(Context& context);
void lowerAsyncReduction(Context& context);

/// Contracts multiplications and additions as ptxas does. It runs on each lowered function before
/// linking, unless the target is `debug`.
void fuseMultiplyAdds(ir::Body& body);

/// Throws CodeError if PTX has no such instruction, or the module's target or version lacks it.
Lowering requireLowering(const ModuleIndex& module, const Instruction& instruction);

}  // namespace margay::ptx
