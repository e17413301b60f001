// Gives each register a row in a warp's register file, reusing rows so that the file stays in
// cache.
#pragma once

#include "emulator/interp/interpreter.h"

namespace margay::interp {

struct RegisterFile {
  struct Row {
    u32 offset = 0, bytes = 0;
  };

  std::vector<u32> offsets;  ///< By register.
  std::vector<Row> zeroed;   ///< Those that may be read before anything writes them.
  size_t bytes = 0;
};

RegisterFile layOutRegisters(const ir::Kernel& kernel, DeadRegisters dead);

}  // namespace margay::interp
