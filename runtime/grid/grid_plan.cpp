#include "runtime/grid/grid_plan.h"

#include <cstring>

#include "runtime/device/device.h"
#include "runtime/kernel/tiers.h"

namespace margay::runtime {
namespace {

/// What cooperative groups expect to find at the address that the launch gives them.
struct GridWorkspace {
  u32 size = sizeof(GridWorkspace);
  u32 barrier = 0;
};

std::unique_ptr<InternalMemory> makeWorkspace(Memory& memory) {
  const GridWorkspace initial;
  auto workspace = std::make_unique<InternalMemory>(memory, sizeof initial);
  std::memcpy(workspace->bytes().data(), &initial, sizeof initial);
  return workspace;
}

/// As on a GPU, it is enough that a kernel can call a service.
void fixLimits(Services& services, const DeviceKernel& kernel) {
  using enum ir::Service;
  if (kernel.calls(Printf) || kernel.calls(AssertFail)) services.output().fixCapacity();
  if (kernel.calls(Malloc) || kernel.calls(Free)) services.heap().fixCapacity();
}

}  // namespace

GridPlan planGrid(Device& device, KernelWork work, int priority) {
  const LaunchConfig config = work.effectiveConfig();
  DeviceKernel& kernel = *work.kernel;
  fixLimits(device.services(), kernel);
  GridPlan plan;
  plan.parameters = std::move(work.parameters);
  plan.priority = priority;
  machine::Launch& launch = plan.launch;
  launch.grid = config.grid;
  launch.block = config.block;
  launch.cluster = work.cluster.value_or(Dim3{});
  launch.explicitCluster = work.cluster.has_value();
  launch.dynamicSharedBytes = static_cast<u32>(config.dynamicSharedBytes);
  launch.stackLimit = device.limits().reserveStack(kernel.stackBytes());
  launch.smCount = device.specification()[Attribute::MultiprocessorCount];
  launch.warpsPerSm = device.specification().architecture().threadsPerSm / kWarpSize;
  launch.gridId = device.nextGridId();
  launch.banks[ir::kParamBank] = plan.parameters;
  launch.banks[ir::kUserBank] = kernel.constants();
  for (const auto& [bank, bytes] : kernel.traits().banks) launch.banks[bank] = bytes;
  launch.environment = &device.services();
  launch.cancelled = &device.stickyError().cancelled();
  plan.deadline = work.deadline ? work.deadline : Deadline::of(device, kernel.displayName());
  launch.watchdog = plan.deadline.get();
  plan.residentClusters = work.residentClusters;
  if (config.cooperative) {
    plan.workspace = makeWorkspace(device.memory());
    launch.gridWorkspace = plan.workspace->address();
  }
  try {
    plan.code = &kernel.tiers().codeFor(config.grid, config.block, launch.cluster);
  } catch (const CodeError& error) {
    throw Error(report(error, "kernel " + kernel.displayName()));
  }
  plan.kernel = std::move(work.kernel);
  return plan;
}

}  // namespace margay::runtime
