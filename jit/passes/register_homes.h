// How each register's value gets from one block of the graph to another.
#pragma once

#include "emulator/ir/analysis/live_registers.h"
#include "emulator/ir/kernel.h"

namespace margay::jit {

enum class RegisterHome : u8 {
  Fixed,     ///< Only one value of it is ever live between blocks, and no loop makes that.
  Phis,      ///< Its values meet in phis.
  Variable,  ///< Blocks write it and read it, under their masks. It has no shape.
};

/// By register. None is a variable.
std::vector<RegisterHome> chooseHomes(const ir::Kernel& kernel, const ir::LiveRegisters& live);

/// Leaves phis to only a few registers, those that are used most.
void makeVariables(const ir::Kernel& kernel, std::vector<RegisterHome>& homes);

}  // namespace margay::jit
