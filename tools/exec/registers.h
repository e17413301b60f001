// Sets a kernel's registers as it starts, and keeps those of its first thread as it ends.
#pragma once

#include <string>
#include <vector>

#include "emulator/module.h"

namespace margay::tools::exec {

struct RegisterSetting {
  std::string name;
  std::string value;  ///< As it was typed.
};

/// What the kernel leaves for each register that is watched.
struct WatchedRegister {
  u64 bits;
  u64 width;
};

struct RegisterProbes {
  std::vector<RegisterSetting> settings;  ///< For every thread.
  std::vector<std::string> watched;
  DevicePtr results = 0;  ///< An array of WatchedRegister.
};

/// Adds the code for that to a program. Throws Failure for a name that is no register of its.
void addProbes(ir::Program& program, Isa isa, const RegisterProbes& probes);

}  // namespace margay::tools::exec
