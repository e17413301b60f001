#include "runtime/calls/launch.h"

#include <algorithm>
#include <cstring>

#include "runtime/device/system.h"
#include "runtime/grid/grid.h"
#include "runtime/kernel/occupancy.h"
#include "runtime/nested/parent_grid.h"

namespace margay::runtime {
namespace {

/// What cooperative groups expect to find at the address that the launch gives them.
struct GridWorkspace {
  u32 size = sizeof(GridWorkspace);
  u32 barrier = 0;
};

bool fits(Dim3 size, Dim3 limit) {
  return size.x - 1 < limit.x && size.y - 1 < limit.y && size.z - 1 < limit.z;
}

void checkShape(const Specification& device, const DeviceKernel& kernel, const Occupancy& occupancy,
                const LaunchConfig& config) {
  using enum Attribute;
  require(
      fits(config.grid, {device[MaxGridDimX], device[MaxGridDimY], device[MaxGridDimZ]}) &&
          fits(config.block, {device[MaxBlockDimX], device[MaxBlockDimY], device[MaxBlockDimZ]}) &&
          config.block.volume() <= device[MaxThreadsPerBlock],
      Status::InvalidConfiguration);
  require(config.block.volume() <= occupancy.boundOnThreads());
  require(config.block == kernel.traits().requiredThreads.value_or(config.block));
  require(config.dynamicSharedBytes <= occupancy.maxDynamicSharedBytes());
}

std::optional<Dim3> chooseCluster(const Specification& device, const DeviceKernel& kernel,
                                  const Occupancy& occupancy, const LaunchConfig& config) {
  const std::optional<Dim3> required = occupancy.requiredCluster();
  const std::optional<Dim3> cluster = config.cluster ? config.cluster : required;
  if (!cluster) {
    require(!kernel.traits().needsCluster, Status::InvalidClusterSize);
    return std::nullopt;
  }
  const Dim3 size = *cluster;
  const u32 most = device.architecture().hasClusters() ? occupancy.maxClusterBlocks() : 1;
  require(size == required.value_or(size) && fits(size, config.grid) && size.volume() <= most &&
              config.grid.x % size.x == 0 && config.grid.y % size.y == 0 &&
              config.grid.z % size.z == 0,
          Status::InvalidClusterSize);
  return size;
}

/// Code may read a small last parameter as part of a wider word.
std::vector<std::byte> emptyBank(const DeviceKernel& kernel) {
  return std::vector<std::byte>(alignUp(kernel.traits().parameterBytes, 16U));
}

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

GridPlan planGrid(Device& device, KernelWork work, int priority) {
  const LaunchConfig& config = work.config;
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
  launch.stackLimit = device.reserveStack(kernel.stackBytes());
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
    plan.code = &kernel.codeFor(config.grid, config.block, launch.cluster);
  } catch (const CodeError& error) {
    throw Error(report(error, "kernel " + kernel.displayName()));
  }
  plan.kernel = std::move(work.kernel);
  return plan;
}

void KernelWork::check(const Specification& device) {
  checkRequest(device);
  require(residentClusters != 0, Status::LaunchOutOfResources);
}

void KernelWork::checkRequest(const Specification& device) {
  const Occupancy occupancy(device, *kernel);
  checkShape(device, *kernel, occupancy, config);
  cluster = chooseCluster(device, *kernel, occupancy, config);
  const u64 threads = config.block.volume();
  u32 resident = occupancy.residentBlocks(threads, config.dynamicSharedBytes);
  if (resident == 0) {
    resident = occupancy.withFewerRegisters(kernel->doubtfulRegisters())
                   .residentBlocks(threads, config.dynamicSharedBytes);
  }
  residentClusters = 0;
  if (resident == 0) return;
  const auto clusterBlocks = static_cast<u32>(cluster.value_or(Dim3{}).volume());
  residentClusters = std::max<u64>(resident / clusterBlocks, 1);
  require(!config.cooperative || config.grid.volume() / clusterBlocks <= residentClusters,
          Status::CooperativeLaunchTooLarge);
}

std::vector<std::byte> packParameters(const DeviceKernel& kernel, const void* const* arguments) {
  std::vector<std::byte> bank = emptyBank(kernel);
  const std::vector<Parameter>& parameters = kernel.traits().parameters;
  for (size_t index = 0; index < parameters.size(); ++index) {
    require(arguments != nullptr && arguments[index] != nullptr);
    std::memcpy(bank.data() + parameters[index].offset, arguments[index], parameters[index].size);
  }
  return bank;
}

std::vector<std::byte> packParameters(const DeviceKernel& kernel,
                                      std::span<const std::byte> packed) {
  std::vector<std::byte> bank = emptyBank(kernel);
  std::copy_n(packed.begin(), std::min(packed.size(), bank.size()), bank.begin());
  return bank;
}

Starter kernelStarter(Device& device, KernelWork work, int priority,
                      std::shared_ptr<Conditions> conditions) {
  return starterOf(device, planGrid(device, std::move(work), priority), std::move(conditions));
}

void launch(Device& device, const Stream& stream, KernelWork work) {
  Captures& captures = device.system().captures();
  try {
    work.check(device.specification());
  } catch (const Error& error) {
    captures.forbid({device, stream}, error.status());
    throw;
  }
  const int priority = work.config.priority.value_or(stream.priority);
  if (captures.any()) {
    work.config.priority = priority;
    if (captures.add({device, stream}, work)) return;
  }
  GridPlan plan = planGrid(device, std::move(work), priority);
  if (!plan.kernel->callsDeviceRuntime()) plan.launcher = std::this_thread::get_id();
  const WorkRef queued =
      device.timeline().submit(stream, starterOf(device, std::move(plan), nullptr));
  if (device.launchesBlock()) device.synchronize({queued});
}

void launch(Device& device, const Stream& stream, std::shared_ptr<DeviceKernel> kernel,
            const LaunchConfig& config, const void* const* arguments) {
  std::vector<std::byte> parameters = packParameters(*kernel, arguments);
  launch(device, stream, {std::move(kernel), config, std::move(parameters)});
}

}  // namespace margay::runtime
