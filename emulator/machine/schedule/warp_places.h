// Finds where a cluster's warps are, for the report of a deadlock or a timeout.
#pragma once

#include "emulator/machine/state.h"

namespace margay::machine {

/// Where each strand is blocked or spins.
Waiter waitingPlaces(const Cluster& cluster);
/// The same for a cluster that is still under way. Neighbouring warps in one place share it.
Waiter runningPlaces(const Cluster& cluster);
/// The same for a block that has not begun.
Waiter startingPlace(const ir::Kernel& kernel, Dim3 block);

}  // namespace margay::machine
