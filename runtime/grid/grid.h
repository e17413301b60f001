// One launch while it runs on the workers.
#pragma once

#include "runtime/grid/grid_plan.h"
#include "runtime/host/fiber.h"
#include "runtime/stream/timeline.h"

namespace margay::runtime {

/// What a fiber needs in order to run a plan's clusters.
Fiber::Stack stackFor(const Device& device, const GridPlan& plan);

/// The starter that runs a plan. A fault becomes the device's sticky error.
Starter gridStarter(Device& device, GridPlan&& plan);

// These are for a service that a cluster calls. Both are false under a seed's schedule.
/// Whether the cluster has yet to loop for long or to wait.
bool clusterJustStarted();
/// Lets other tasks have a turn, and returns whether it could. Under a plugin it cannot.
bool giveWay();

}  // namespace margay::runtime
