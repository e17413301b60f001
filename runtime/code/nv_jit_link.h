// Links machine code with NVIDIA's nvJitLink, which needs no GPU, if it is installed.
#pragma once

#include <span>
#include <string>

#include "emulator/base/scalars.h"

namespace margay::runtime {

struct NamedImage {
  std::string name, bytes;
};

/// Returns a cubin. Throws CodeError, which is Unsupported if the library cannot be found.
std::string linkMachineCode(std::span<const NamedImage> inputs, u32 architecture);

}  // namespace margay::runtime
