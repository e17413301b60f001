#include "runtime/calls/launch.h"

#include <thread>

#include "runtime/device/enqueue.h"
#include "runtime/grid/grid.h"
#include "runtime/nested/parent_grid.h"

namespace margay::runtime {
namespace {

Starter starterOf(Device& device, GridPlan&& plan, std::shared_ptr<Conditions> conditions) {
  const bool prints = plan.kernel->calls(ir::Service::Printf);
  Starter run = plan.kernel->callsDeviceRuntime()
                    ? ParentGrid::starter(device, std::move(plan), std::move(conditions))
                    : gridStarter(device, std::move(plan));
  if (!prints) return run;
  // A GPU's driver may have emptied the buffer between any two launches.
  return [&output = device.services().output(), run = std::move(run)](Completion completion) {
    output.keep();
    run(std::move(completion));
  };
}

}  // namespace

Starter kernelStarter(Device& device, KernelWork work, int priority,
                      std::shared_ptr<Conditions> conditions) {
  return starterOf(device, planGrid(device, std::move(work), priority), std::move(conditions));
}

void launch(const DeviceStream& stream, KernelWork work) {
  Device& device = stream.device;
  try {
    work.check(device.specification());
  } catch (const Error& error) {
    device.system().captures().forbid(stream, error.status());
    throw;
  }
  const int priority = work.config.priority.value_or(stream.stream.priority);
  work.config.priority = priority;
  const WorkRef queued = enqueue(stream, work, [&] {
    GridPlan plan = planGrid(device, std::move(work), priority);
    if (!plan.kernel->callsDeviceRuntime()) plan.launcher = std::this_thread::get_id();
    return starterOf(device, std::move(plan), nullptr);
  });
  if (queued && device.launchesBlock()) device.synchronize({queued});
}

void launch(const DeviceStream& stream, std::shared_ptr<DeviceKernel> kernel,
            const LaunchConfig& config, const void* const* arguments) {
  std::vector<std::byte> parameters = packParameters(*kernel, arguments);
  launch(stream, {std::move(kernel), config, std::move(parameters)});
}

}  // namespace margay::runtime
