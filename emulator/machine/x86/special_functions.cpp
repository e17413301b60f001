#include "emulator/machine/x86/special_functions.h"

#include "emulator/machine/x86/host_features.h"
#include "emulator/semantics/special_functions.h"

namespace margay::machine {

SpecialFunction specialFunction(ir::Approximation which) {
  namespace special = semantics::special;
  if (hostHasAvx2()) return specialFunctionWithAvx2(which);
  return special::lanesFunction<special::PortableHost, kWarpSize>(which);
}

}  // namespace margay::machine
