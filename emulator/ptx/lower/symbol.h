// Where a declared name keeps its value.
#pragma once

#include "emulator/ir/program.h"
#include "emulator/ptx/parse/declaration.h"

namespace margay::ptx {

struct Symbol {
  enum class Home : u8 {
    Registers,  ///< A register, or a device function's .param variable held as words.
    Fixed,      ///< At `address` in its space.
    Frame,      ///< At `address` in the function's frame in local memory.
    Shared,     ///< `address` numbers it among the kernel's shared variables.
  };

  const Declaration* declaration = nullptr;
  Home home = Home::Registers;
  u64 address = 0;
  std::vector<ir::Operand> registers;

  bool isRegister() const { return declaration->space == Space::Reg; }
};

/// The registers that hold a register, or pass a parameter. For a .param they depend on its size
/// alone, so that both sides of a call agree: one B64 for 8 bytes, else B32 words.
std::vector<ir::RegClass> wordsOf(const Declaration& declaration);
std::vector<ir::RegClass> wordsOf(const std::vector<Declaration>& declarations);

}  // namespace margay::ptx
