// The wording that the machine's reports share.
#pragma once

#include "emulator/machine/state.h"

namespace margay::machine {

std::string toString(Dim3 coordinates);

/// ` at FILE:LINE`, or nothing without line information.
std::string sourcePlace(const ir::Kernel& kernel, ir::OriginId origin);

/// The guest's instruction, or nothing if it is not known.
std::string instructionText(const ir::Kernel& kernel, ir::OriginId origin);

/// For each strand, a newline and then where it is blocked or spins.
std::string waitingPlaces(const Cluster& cluster);
/// The same for a cluster that is still under way. Neighbouring warps in one place share a line.
std::string runningPlaces(const Cluster& cluster);
/// The same for a block that has not begun.
std::string startingPlace(const ir::Kernel& kernel, Dim3 block);

}  // namespace margay::machine
