#include "runtime/work/kernel_work.h"

#include <algorithm>
#include <cstring>

#include "runtime/kernel/occupancy.h"

namespace margay::runtime {
namespace {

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

}  // namespace

LaunchConfig KernelWork::effectiveConfig() const {
  const auto& traits = kernel->traits();
  LaunchConfig result = config;
  if (!traits.blocksAreClusters) return result;
  const Dim3 size = traits.requiredCluster.value_or(Dim3{});
  const auto blocks = [&](u32 axis) {
    return static_cast<u32>(std::min(u64{config.grid[axis]} * size[axis], lowBits(32)));
  };
  result.grid = {blocks(0), blocks(1), blocks(2)};
  if (config.block == Dim3{}) result.block = traits.requiredThreads.value_or(config.block);
  return result;
}

void KernelWork::check(const Specification& device) {
  checkRequest(device);
  require(residentClusters != 0, Status::LaunchOutOfResources);
}

void KernelWork::checkRequest(const Specification& device) {
  const LaunchConfig launch = effectiveConfig();
  const Occupancy occupancy(device, *kernel);
  checkShape(device, *kernel, occupancy, launch);
  cluster = chooseCluster(device, *kernel, occupancy, launch);
  const u64 threads = launch.block.volume();
  u32 resident = occupancy.residentBlocks(threads, launch.dynamicSharedBytes);
  if (resident == 0) {
    resident = occupancy.withFewerRegisters(kernel->doubtfulRegisters())
                   .residentBlocks(threads, launch.dynamicSharedBytes);
  }
  residentClusters = 0;
  if (resident == 0) return;
  const auto clusterBlocks = static_cast<u32>(cluster.value_or(Dim3{}).volume());
  residentClusters = std::max<u64>(resident / clusterBlocks, 1);
  require(!launch.cooperative || launch.grid.volume() / clusterBlocks <= residentClusters,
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

}  // namespace margay::runtime
