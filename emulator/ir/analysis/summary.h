// What a whole kernel does, as far as that bears on how it is launched.
#pragma once

#include "emulator/ir/kernel.h"

namespace margay::ir {

struct Summary {
  bool calls(Service service) const { return (services >> static_cast<u32>(service) & 1) != 0; }

  u64 instructions = 0;           ///< With the end of each block.
  u32 services = 0;               ///< A bit for each that it can call.
  Polling polling = Polling::No;  ///< That of its loop that is likeliest to poll.
  bool readsSmId = false;
  bool writesSurfaces = false;
};

Summary summarise(const Kernel& kernel);

}  // namespace margay::ir
