// What a strand waits for: the barriers of its block and cluster, and other lanes of its warp.
#pragma once

#include "emulator/machine/state.h"

namespace margay::machine {

/// All the lanes of a strand have reached its `step`. Makes it wait, and readies whoever no longer
/// has to.
void arrive(Warp& warp, Strand& strand);

/// Readies whoever was waiting only for lanes of this warp that have now exited.
void lanesExited(Warp& warp);

}  // namespace margay::machine
