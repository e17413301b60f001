// Questions about kernels, and their settings.
#include "cuda_shim/common/code/api.h"
#include "cuda_shim/common/code/handles.h"
#include "runtime/kernel/occupancy.h"

namespace margay::shim {
namespace {

using runtime::DeviceKernel;
using runtime::KernelSettings;
using runtime::Occupancy;

void setAttribute(const Device& device, const DeviceKernel& kernel, KernelSettings& settings,
                  FuncAttribute attribute, int value) {
  switch (attribute) {
    case FuncAttribute::MaxDynamicSharedMemorySize:
      require(value >= 0 &&
              static_cast<u64>(value) + kernel.traits().staticSharedBytes <=
                  device.specification()[runtime::Attribute::MaxSharedMemoryPerBlockOptin]);
      settings.maxDynamicSharedBytes = static_cast<u32>(value);
      return;
    case FuncAttribute::PreferredSharedMemoryCarveout:
      require(value >= -1 && value <= 100);
      settings.sharedCarveout = value;
      return;
    case FuncAttribute::RequiredClusterWidth:
    case FuncAttribute::RequiredClusterHeight:
    case FuncAttribute::RequiredClusterDepth:
      require(value >= 0);
      require(!kernel.traits().requiredCluster, Status::NotPermitted);
      settings.requiredCluster.at(static_cast<size_t>(attribute) -
                                  static_cast<size_t>(FuncAttribute::RequiredClusterWidth)) =
          static_cast<u32>(value);
      return;
    case FuncAttribute::NonPortableClusterSizeAllowed:
      settings.largeClustersAllowed = value != 0;
      return;
    case FuncAttribute::ClusterSchedulingPolicyPreference:
      require(value >= 0 && value <= 2);
      settings.clusterPolicy = value;
      return;
  }
  throw runtime::Error(Status::InvalidValue);
}

void acceptKernelHint(Device& device, const void* kernel, int config, int last) {
  kernelOf(device, kernel);
  require(config >= 0 && config <= last);
}

}  // namespace

void getFuncBySymbol(Device& device, const void** function, const void* kernel) {
  kernelOf(device, kernel);
  deref(function) = functionHandle(nameOfKernel(device, kernel), device);
}

KernelAttributes attributesOf(const Device& device, const DeviceKernel& kernel,
                              const KernelSettings& settings) {
  const Occupancy occupancy(device.specification(), kernel, settings);
  const Dim3 cluster = occupancy.requiredCluster().value_or(Dim3{0, 0, 0});
  return {.maxThreadsPerBlock = occupancy.maxThreadsPerBlock(),
          .sharedBytes = static_cast<u32>(kernel.traits().staticSharedBytes),
          .constantBytes = static_cast<u32>(kernel.constants().size()),
          .localBytes = static_cast<u32>(kernel.stackBytes()),
          .registers = occupancy.registersPerThread(),
          .ptxVersion = kernel.format().virtualArchitecture,
          .binaryVersion = kernel.binaryVersion(),
          .maxDynamicSharedBytes = occupancy.maxDynamicSharedBytes(),
          .sharedCarveout = settings.sharedCarveout.value_or(-1),
          .needsCluster = kernel.traits().needsCluster ? 1U : 0U,
          .requiredCluster = cluster,
          .largeClustersAllowed = settings.largeClustersAllowed.value_or(false) ? 1U : 0U,
          .clusterPolicy = settings.clusterPolicy.value_or(0)};
}

// What is set for a kernel holds in every context of the device, unless it is set for the
// function.
void funcSetAttribute(Device& device, const void* kernel, FuncAttribute attribute, int value) {
  const auto found = kernelOf(device, kernel);
  const auto change = [&](KernelSettings& settings) {
    setAttribute(device, *found, settings, attribute, value);
  };
  if (ownerOfFunction(kernel) != nullptr) return found->changeSettings(change);
  found->deviceSettings().change(change);
}

void funcSetCacheConfig(Device& device, const void* kernel, int config) {
  acceptKernelHint(device, kernel, config, kLastCacheConfig);
}

void funcSetSharedMemConfig(Device& device, const void* kernel, int config) {
  acceptKernelHint(device, kernel, config, kLastSharedMemConfig);
}

void funcGetName(Device& device, const char** name, const void* kernel) {
  deref(name) = kernelOf(device, kernel)->name().c_str();
}

void funcGetParamInfo(Device& device, const void* kernel, size_t index, size_t* offset,
                      size_t* size) {
  const auto found = kernelOf(device, kernel);
  const std::vector<Parameter>& parameters = found->traits().parameters;
  require(index < parameters.size());
  deref(offset) = parameters[index].offset;
  if (size != nullptr) *size = parameters[index].size;
}

void occupancyMaxActiveBlocks(Device& device, int* blocks, const void* kernel, int threads,
                              size_t shared) {
  occupancyMaxActiveBlocksWithFlags(device, blocks, kernel, threads, shared, 0);
}

void occupancyMaxActiveBlocksWithFlags(Device& device, int* blocks, const void* kernel, int threads,
                                       size_t shared, u32 flags) {
  const auto found = kernelOf(device, kernel);
  require(threads > 0 && (flags & ~kOccupancyMask) == 0);
  const Occupancy occupancy(device.specification(), *found);
  deref(blocks) = static_cast<int>(occupancy.blocksPerSm(static_cast<u64>(threads), shared));
}

void occupancyAvailableDynamicSMemPerBlock(Device& device, size_t* shared, const void* kernel,
                                           int blocks, int threads) {
  const auto found = kernelOf(device, kernel);
  const Occupancy occupancy(device.specification(), *found);
  require(blocks > 0 && threads > 0 &&
          static_cast<u32>(blocks) <= occupancy.blocksPerSm(static_cast<u64>(threads), 0));
  deref(shared) = occupancy.dynamicSharedBytesFor(static_cast<u32>(blocks));
}

}  // namespace margay::shim
