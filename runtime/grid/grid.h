// One launch while it runs on the workers.
#pragma once

#include "runtime/device/deadline.h"
#include "runtime/host/fiber.h"
#include "runtime/kernel/kernel.h"
#include "runtime/memory/memory.h"
#include "runtime/stream/timeline.h"

namespace margay::runtime {

class Device;

/// How often a grid's clusters have polled since one last got on. The grid holds it until it ends.
using PollCount = std::atomic<u32>;

/// A checked launch, with all that it needs in order to run later.
struct GridPlan {
  std::shared_ptr<DeviceKernel> kernel;
  KernelCode* code = nullptr;  ///< What it starts on.
  machine::Launch launch;      ///< Its banks point into `parameters` and the kernel's module.
  std::vector<std::byte> parameters;
  std::unique_ptr<InternalMemory> workspace;  ///< For a cooperative launch.
  u64 residentClusters = 1;                   ///< How many may be under way at once.
  int priority = 0;
  /// The host thread that asked for it, if that one may run it for as long as it is brief.
  std::thread::id launcher;
  std::shared_ptr<Deadline> deadline;  ///< The launch's watchdog, if it has one.
  std::shared_ptr<PollCount> polls;    ///< If someone watches them.
};

/// What a fiber needs in order to run a plan's clusters.
Fiber::Stack stackFor(const Device& device, const GridPlan& plan);

/// The starter that runs a plan. A fault becomes the device's sticky error.
Starter gridStarter(Device& device, GridPlan&& plan);

// These are for a service that a cluster calls. Both are false under a seed's schedule.
/// Whether the cluster has yet to loop for long or to wait.
bool clusterJustStarted();
/// Lets other tasks have a turn, and returns whether it could. Under a tool it cannot.
bool giveWay();

}  // namespace margay::runtime
