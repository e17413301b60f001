// One launch under --seed.
#pragma once

#include "runtime/grid/grid_plan.h"

namespace margay::runtime {

/// The starter that runs a plan on the seeded worker, in an order that depends only on the seed,
/// the launch's number and what the kernel computes.
Starter shuffledGridStarter(Device& device, GridPlan plan);

}  // namespace margay::runtime
