// Questions about kernels and variables, and kernels' settings.
#include "cuda_shim/common/code/kernels.h"

#include "cuda_shim/common/code/registration.h"
#include "runtime/kernel/occupancy.h"

namespace margay::cudart {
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

/// What is set for a kernel holds in every context of the device, unless it is set for the
/// function.
void changeKernel(Device& device, const void* kernel, FuncAttribute attribute, int value) {
  const auto found = kernelOf(device, kernel);
  const auto change = [&](KernelSettings& settings) {
    setAttribute(device, *found, settings, attribute, value);
  };
  if (ownerOfFunction(kernel) != nullptr) return found->changeSettings(change);
  found->deviceSettings().change(change);
}

Status acceptKernelHint(const void* kernel, int config, int last) {
  return api([&](Device& device) {
    kernelOf(device, kernel);
    require(config >= 0 && config <= last);
  });
}

}  // namespace

// A registered kernel's handle is its host function. nvcc asks once and keeps the answer, so this
// does not depend on the device's state.
Status getKernel(const void** handle, const void* kernel) {
  return guarded([&] {
    require(!runtime::forkedAfterStart(), Status::InitializationError);
    require(isRegistered(kernel), Status::InvalidDeviceFunction);
    deref(handle) = kernel;
  });
}

Status getFuncBySymbol(const void** function, const void* kernel) {
  return api([&](Device& device) {
    kernelOf(device, kernel);
    deref(function) = functionHandle(nameOfKernel(device, kernel), device);
  });
}

FuncAttributes attributesOf(const Device& device, const DeviceKernel& kernel,
                            const KernelSettings& settings) {
  const Occupancy occupancy(device.specification(), kernel, settings);
  const Dim3 cluster = occupancy.requiredCluster().value_or(Dim3{0, 0, 0});
  return {.sharedSizeBytes = kernel.traits().staticSharedBytes,
          .constSizeBytes = kernel.constants().size(),
          .localSizeBytes = kernel.stackBytes(),
          .maxThreadsPerBlock = occupancy.maxThreadsPerBlock(),
          .numRegs = occupancy.registersPerThread(),
          .ptxVersion = kernel.format().virtualArchitecture,
          .binaryVersion = kernel.binaryVersion(),
          .maxDynamicSharedSizeBytes = occupancy.maxDynamicSharedBytes(),
          .preferredShmemCarveout = settings.sharedCarveout.value_or(-1),
          .clusterDimMustBeSet = kernel.traits().needsCluster ? 1U : 0U,
          .requiredClusterWidth = cluster.x,
          .requiredClusterHeight = cluster.y,
          .requiredClusterDepth = cluster.z,
          .clusterSchedulingPolicyPreference = settings.clusterPolicy.value_or(0),
          .nonPortableClusterSizeAllowed = settings.largeClustersAllowed.value_or(false) ? 1U : 0U};
}

Status funcGetAttributes(FuncAttributes* attributes, const void* kernel) {
  return api([&](Device& device) {
    const auto found = kernelOf(device, kernel);
    deref(attributes) = attributesOf(device, *found, found->settings());
  });
}

Status funcSetAttribute(const void* kernel, FuncAttribute attribute, int value) {
  return api([&](Device& device) { changeKernel(device, kernel, attribute, value); });
}

Status kernelSetAttributeForDevice(const void* kernel, FuncAttribute attribute, int value,
                                   int ordinal) {
  return api([&](Device&) { changeKernel(deviceAt(ordinal), kernel, attribute, value); });
}

Status funcSetCacheConfig(const void* kernel, int config) {
  return acceptKernelHint(kernel, config, kLastCacheConfig);
}

Status funcSetSharedMemConfig(const void* kernel, int config) {
  return acceptKernelHint(kernel, config, kLastSharedMemConfig);
}

Status funcGetName(const char** name, const void* kernel) {
  return api([&](Device& device) { deref(name) = kernelOf(device, kernel)->name().c_str(); });
}

Status funcGetParamInfo(const void* kernel, size_t index, size_t* offset, size_t* size) {
  return api([&](Device& device) {
    const auto found = kernelOf(device, kernel);
    const std::vector<Parameter>& parameters = found->traits().parameters;
    require(index < parameters.size());
    deref(offset) = parameters[index].offset;
    if (size != nullptr) *size = parameters[index].size;
  });
}

Status occupancyMaxActiveBlocks(int* blocks, const void* kernel, int threads, size_t shared) {
  return occupancyMaxActiveBlocksWithFlags(blocks, kernel, threads, shared, 0);
}

Status occupancyMaxActiveBlocksWithFlags(int* blocks, const void* kernel, int threads,
                                         size_t shared, u32 flags) {
  return api([&](Device& device) {
    const auto found = kernelOf(device, kernel);
    require(threads > 0 && (flags & ~kOccupancyMask) == 0);
    const Occupancy occupancy(device.specification(), *found);
    deref(blocks) = static_cast<int>(occupancy.blocksPerSm(static_cast<u64>(threads), shared));
  });
}

Status occupancyAvailableDynamicSMemPerBlock(size_t* shared, const void* kernel, int blocks,
                                             int threads) {
  return api([&](Device& device) {
    const auto found = kernelOf(device, kernel);
    const Occupancy occupancy(device.specification(), *found);
    require(blocks > 0 && threads > 0 &&
            static_cast<u32>(blocks) <= occupancy.blocksPerSm(static_cast<u64>(threads), 0));
    deref(shared) = occupancy.dynamicSharedBytesFor(static_cast<u32>(blocks));
  });
}

Status getSymbolAddress(void** pointer, const void* symbol) {
  return api([&](Device& device) {
    deref(pointer) = pointerTo(registeredSymbol(device, symbol).address);
  });
}

Status getSymbolSize(size_t* size, const void* symbol) {
  return api([&](Device& device) { deref(size) = registeredSymbol(device, symbol).size; });
}

}  // namespace margay::cudart
