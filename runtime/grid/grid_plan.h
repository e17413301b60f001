// A launch made ready to run.
#pragma once

#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "runtime/device/deadline.h"
#include "runtime/memory/memory.h"
#include "runtime/work/kernel_work.h"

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

/// Takes work that has been checked. Throws Error.
GridPlan planGrid(Device& device, KernelWork work, int priority);

}  // namespace margay::runtime
